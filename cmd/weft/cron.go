package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"strings"
	"time"

	"github.com/weft/weft/schedule/cron"
)

func setupCron(flags *flag.FlagSet) runFunc {
	var q cronQuery
	flags.StringVar(&q.zone, "zone", "", "an IANA `id`, or an offset such as GMT+08 (default: this host's zone)")
	flags.StringVar(&q.from, "from", "", "list what follows this RFC 3339 `time` (default: now)")
	flags.IntVar(&q.count, "n", 5, "how many times to print")
	return q.run
}

type cronQuery struct {
	zone, from string
	count      int
}

func (q *cronQuery) run(ctx context.Context, env *env, args []string) error {
	switch {
	case len(args) != 1:
		return errors.New(`cron takes one expression; put it in quotes, as in "0 30 9 * * MON-FRI"`)
	case q.count < 1:
		return fmt.Errorf("-n is %d; ask for 1 or more times", q.count)
	}
	at, err := q.start()
	if err != nil {
		return err
	}
	zone, err := cron.LoadZone(q.zone)
	if err != nil {
		return err
	}
	schedule, err := cron.Parse(args[0], zone)
	if err != nil {
		return err
	}
	for range q.count {
		if err := ctx.Err(); err != nil {
			return err
		}
		if at = schedule.Next(at); at.IsZero() {
			return errors.New("the expression never fires again before the year 10000; give an earlier -from or a smaller -n")
		}
		env.printf("%s\n", at.Format(time.RFC3339+" Mon"))
	}
	return nil
}

func (q *cronQuery) start() (time.Time, error) {
	if q.from == "" {
		return time.Now(), nil
	}
	at, err := time.Parse(time.RFC3339, strings.ToUpper(strings.TrimSpace(q.from)))
	if err != nil {
		return time.Time{}, fmt.Errorf("-from %q is not an RFC 3339 time; write one such as 2027-01-31T09:00:00+08:00", q.from)
	}
	return at, nil
}
