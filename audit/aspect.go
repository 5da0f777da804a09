package audit

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"sync/atomic"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/redact"
)

// Stage is outside the guards, so that a denial is recorded.
const Stage = weft.StageObserve

// Options are the arguments of //weft:audit.
type Options struct {
	Title    string // default: the method, as "Users.Rename"
	Action   Action
	Operator *Operator // default: manage
	Args     *bool     // default: true
	Result   *bool     // default: true
	// Omit names parameters, fields and keys to leave out, at any depth and in any spelling.
	Omit []string
}

// Aspect is //weft:audit.
func Aspect[A, R any](m *weft.Method[A, R], o Options) error {
	r, err := o.recorder(m.App(), m.Info(), reflect.TypeFor[A](), reflect.TypeFor[R]())
	if err != nil {
		return err
	}
	m.Around(Stage, func(next weft.Func[A, R]) weft.Func[A, R] {
		return func(ctx context.Context, args A) (R, error) {
			return Do(ctx, r, args, func(ctx context.Context) (R, error) { return next(ctx, args) })
		}
	})
	return nil
}

func (o Options) recorder(app *weft.App, info weft.Info, args, result reflect.Type) (*Recorder, error) {
	for _, name := range o.Omit {
		// A directive on a type need not suit each of its methods, so one is enough.
		key := fmt.Sprint("audit ", info.Package, ".", info.Type, " ", name)
		omission := weft.Ensure(app, key, &omission{})
		if redact.MayHold(args, name) || redact.MayHold(result, name) {
			omission.applies.Store(true)
		}
		app.AddCheck(key, func() error {
			if omission.applies.Load() {
				return nil
			}
			return fmt.Errorf("weft: %v: audit: omit names %q, which is no parameter, and no field of one or of the result; correct it", info, name)
		})
	}
	return New(app, Operation{
		Title: cmp.Or(o.Title, info.String()), Action: o.Action, Operator: o.Operator,
		Method: info.FullName(), Omit: o.Omit,
		NoArgs: o.Args != nil && !*o.Args, NoResult: o.Result != nil && !*o.Result,
	})
}

// An omission is a name in omit=, which would leak what it was meant for if misspelt.
type omission struct{ applies atomic.Bool }
