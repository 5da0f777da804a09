package bulkhead

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/key"
)

// Stage is inside the retry, so that no place is held between two attempts.
const Stage = weft.StageBulkhead

// Options are the arguments of //weft:bulkhead. See [Config] for their meanings.
type Options[A any] struct {
	// Name defaults to the method's, with any [weft.WithInstance].
	Name string
	// Key gives each of its values places of its own.
	Key   key.Template[A]
	Max   int `weft:",required"`
	Wait  time.Duration
	Fleet bool
}

// Aspect is //weft:bulkhead. It bounds how many calls of the method run at once, and refuses the rest
// with [ErrFull].
func Aspect[A any](site *weft.Site, o Options[A]) error {
	return advise(site, o.Key.Form, Config{o.Name, o.Max, o.Wait, o.Fleet})
}

func advise(site *weft.Site, form *key.Form, config Config) error {
	config.Name = cmp.Or(config.Name, site.Info().OwnName())
	b, err := newBulkhead(site.App(), config)
	site.Around(Stage, func(next weft.UntypedFunc) weft.UntypedFunc {
		return func(ctx context.Context, args, result any) error {
			text, err := form.Key(ctx, args)
			if err != nil {
				return err
			}
			return b.Do(ctx, text, func(ctx context.Context) error { return next(ctx, args, result) })
		}
	})
	return errors.Join(err, form.Err())
}
