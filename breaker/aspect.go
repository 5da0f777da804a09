package breaker

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/key"
)

// Stage is inside the cache and the retry, so that it sees each attempt and no hit.
const Stage = weft.StageBreaker

// Options are the arguments of //weft:breaker. See [Config] for their meanings.
type Options[A any] struct {
	// Name defaults to the method's, with any [weft.WithInstance].
	Name string
	// Key gives each of its values a circuit of its own.
	Key    key.Template[A]
	Ratio  *float64
	Min    int
	Window time.Duration
	Open   time.Duration
}

// Aspect is //weft:breaker. It refuses calls with [ErrOpen] while the method keeps failing.
func Aspect[A any](site *weft.Site, o Options[A]) error {
	return advise(site, o.Key.Form, o.Ratio, Config{Name: o.Name, Min: o.Min, Window: o.Window, Open: o.Open})
}

func advise(site *weft.Site, form *key.Form, ratio *float64, config Config) error {
	if ratio != nil {
		if config.Ratio = *ratio; *ratio == 0 {
			return errors.New("ratio is 0; give a share above 0 and up to 1, such as 0.5")
		}
	}
	config.Name = cmp.Or(config.Name, site.Info().OwnName())
	b, err := newBreaker(site.App(), config)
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
