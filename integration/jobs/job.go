// Package jobs tests scheduled methods on each real store, in several processes
// that are frozen and killed while they run them.
package jobs

import (
	"context"
	"time"

	"github.com/weft/weft"
)

//go:generate go tool weft gen

// Period is that of the rate and the delay.
const Period = 200 * time.Millisecond

// A Body is what a job does.
type Body func(context.Context) error

// Weave gives the App a job with the named timing: "cron", "rate" or "delay".
func Weave(app *weft.App, timing string, body Body) error {
	switch timing {
	case "cron":
		return (&byCron{body: body}).weave(app)
	case "rate":
		return (&byRate{body: body}).weave(app)
	default:
		return (&byDelay{body: body}).weave(app)
	}
}

type byCron struct {
	weft byCronWeft
	body Body
}

//weft:schedule cron="* * * * * ?"
//weft:lock atmost=1s
func (j *byCron) doRun(ctx context.Context) error { return j.body(ctx) }

type byRate struct {
	weft byRateWeft
	body Body
}

//weft:schedule rate={Period}
//weft:lock name=by-rate atmost=1s
func (j *byRate) doRun(ctx context.Context) error { return j.body(ctx) }

type byDelay struct {
	weft byDelayWeft
	body Body
}

//weft:schedule delay={Period}
//weft:lock atmost=1s
func (j *byDelay) doRun(ctx context.Context) error { return j.body(ctx) }
