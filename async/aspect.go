package async

import (
	"context"
	"reflect"
	"runtime"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/redact"
)

// maxArgs is how many bytes of its arguments a [Failure] has.
const maxArgs = 2000

// Options are the arguments of //weft:async.
type Options[A any] struct {
	// Executor defaults to that of the type's directive, and then to [Default].
	Executor string `weft:",inherit"`
	// Delay postpones the start.
	Delay func(A) time.Duration
}

// Aspect is //weft:async. All the method's other advice runs in the background
// with it. As with a go statement, the caller must not change what the arguments
// refer to until [Future.Wait] has returned the result.
func Aspect[A, R any](site *weft.Site, o Options[A]) (weft.Launcher[A, R, *Future[R]], error) {
	delayOf := o.Delay
	r, err := newRunner(site.App(), o.Executor)
	return func(chain weft.Func[A, R]) func(context.Context, A) *Future[R] {
		target := newMethod(site, chain)
		return func(ctx context.Context, args A) *Future[R] {
			var delay time.Duration
			if delayOf != nil {
				delay = delayOf(args)
			}
			f := new(Future[R])
			r.submit(ctx, &f.task, job{target, new(args), &f.result}, delay)
			return f
		}
	}, err
}

// A job is what a task runs. args and result are as for a [weft.UntypedFunc].
type job struct {
	*method
	args, result any
}

type method struct {
	name string // "" for a function given to [Go], which is then the job's args
	run  weft.UntypedFunc
}

//go:noinline
func newMethod(site *weft.Site, chain any) *method {
	return &method{site.Info().String(), site.Untype(chain)}
}

func (j *job) describe() (method, args string) {
	if j.name == "" {
		return runtime.FuncForPC(reflect.ValueOf(j.args).Pointer()).Name(), ""
	}
	return j.name, redact.JSON(j.args, maxArgs)
}
