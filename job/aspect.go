package job

import (
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/key"
	"github.com/weft/weft/txn"
)

// Stage is outermost, as the job decides which of the other advice runs when.
const Stage = weft.StageLaunch

// Advice between these stages is a guard, and acts when the job is enqueued. All other advice acts at each run.
const (
	beforeGuards = weft.StageAuth - 49
	afterGuards  = weft.StageDedupe + 49
)

// Options are the arguments of //weft:job. See [Config] for their meanings.
type Options[A any] struct {
	_ struct{} `weft:",json"`
	// Name is followed by ":" and any [weft.WithInstance].
	Name       string `weft:",required"`
	Queue      string
	Attempts   int
	Backoff    time.Duration
	MaxBackoff time.Duration
	Timeout    time.Duration
	// Delay postpones the first attempt.
	Delay func(A) time.Duration
	// Unique is a key. A job is left out while another with its name and key has not begun.
	// [Cancel] finds jobs by it.
	Unique key.Template[A]
}

// Aspect is //weft:job. The method returns only an error.
func Aspect[A any, R ~struct{}](site *weft.Site, o Options[A]) error {
	return advise(site, Config{o.Name, o.Queue, o.Attempts, o.Backoff, o.MaxBackoff, o.Timeout}, o.Delay, o.Unique.Form)
}

func advise(site *weft.Site, config Config, delayOption any, unique *key.Form) error {
	c, err := Of(site.App())
	if err = errors.Join(err, unique.Err()); err != nil {
		return err
	}
	params, result := site.Types()
	config.Name = site.Info().Qualify(config.Name)
	d, settle, err := c.define(config, params)
	if err != nil {
		return err
	}
	site.OnDone(settle)
	if unique.Given() {
		d.unique = unique
	}
	d.omit, d.route = weft.SiteState[weft.Secrets](site), weft.SiteState[datasource.MethodRoute](site)
	s, none := &split{definition: d, method: weft.SiteState[txn.Method](site)}, reflect.New(result).Interface()
	s.method.Deferred = true
	d.run = func(ctx context.Context, args any) error { return s.observers(ctx, args, none) }
	delayOf := weft.Untyped[time.Duration](delayOption)
	cut := func(stage weft.Stage, part *weft.UntypedFunc, instead weft.UntypedFunc) {
		site.Around(stage, func(next weft.UntypedFunc) weft.UntypedFunc {
			*part = next
			return instead
		})
	}
	cut(Stage-1, &s.observers, s.submit) // outside a span, which so covers an attempt
	cut(beforeGuards, &s.guards, s.join)
	cut(afterGuards, &s.rest, func(ctx context.Context, args, _ any) error {
		var delay time.Duration
		if delayOf != nil {
			delay = delayOf(ctx, args, nil)
		}
		return d.enqueue(ctx, args, delay)
	})
	site.Around(onceStage, s.once)
	site.Around(onceStage, markBusyBody)
	return nil
}
