package async

import (
	"context"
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
	// Delay puts the start off.
	Delay func(A) time.Duration
}

// Aspect is //weft:async. All the method's other advice runs in the background
// with it. As with a go statement, the caller must not change what the arguments
// refer to until [Future.Wait] has returned the result.
func Aspect[A, R any](m *weft.Method[A, R], o Options[A]) (weft.Launcher[A, R, *Future[R]], error) {
	r, err := newRunner(m.App(), o.Executor)
	if err != nil {
		return nil, err
	}
	name := m.Info().String()
	return func(chain weft.Func[A, R]) func(context.Context, A) *Future[R] {
		target := &method[A, R]{name, chain}
		return func(ctx context.Context, args A) *Future[R] {
			var delay time.Duration
			if o.Delay != nil {
				delay = o.Delay(args)
			}
			j := &methodJob[A, R]{method: target, args: args}
			r.submit(ctx, &j.task, j, delay)
			return &j.Future
		}
	}, nil
}

type method[A, R any] struct {
	name  string
	chain weft.Func[A, R]
}

type methodJob[A, R any] struct {
	Future[R]
	method *method[A, R]
	args   A
}

func (j *methodJob[A, R]) call(ctx context.Context) (err error) {
	j.result, err = j.method.chain(ctx, j.args)
	return err
}

func (j *methodJob[A, R]) describe() (method, args string) {
	return j.method.name, redact.JSON(j.args, maxArgs)
}
