package schedule

import (
	"context"
	"time"

	"github.com/weft/weft"
)

type (
	jobKey  struct{}
	tickKey struct{}
)

// JobFrom returns the name of the job whose run ctx belongs to, or "".
func JobFrom(ctx context.Context) string {
	name, _ := ctx.Value(jobKey{}).(string)
	return name
}

// TickFrom returns the time for which the run of ctx was planned, or zero outside a run. For a
// run that was started by hand, it is when that was.
func TickFrom(ctx context.Context) time.Time {
	tick, _ := ctx.Value(tickKey{}).(time.Time)
	return tick
}

// tickCarrier takes the tick along to a //weft:job that the run enqueues.
func tickCarrier() weft.Carrier {
	return weft.Carrier{
		Name: "tick", Optional: true,
		Capture: func(ctx context.Context) string {
			if tick := TickFrom(ctx); !tick.IsZero() {
				return tick.Format(time.RFC3339Nano)
			}
			return ""
		},
		Restore: func(ctx context.Context, text string) (context.Context, error) {
			tick, err := time.Parse(time.RFC3339Nano, text)
			return context.WithValue(ctx, tickKey{}, tick), err
		},
	}
}
