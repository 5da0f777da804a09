package audit

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"sync/atomic"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/redact"
	"github.com/weft/weft/txn"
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

// Aspect is //weft:audit. It records each call in the App's trail.
func Aspect(site *weft.Site, o Options) error {
	r, err := o.recorder(site)
	if err == nil {
		r.method, r.resultName = weft.SiteState[txn.Method](site), resultName(site)
	}
	site.Around(Stage, func(next weft.UntypedFunc) weft.UntypedFunc {
		return func(ctx context.Context, args, result any) error {
			_, err := Do(ctx, r, reflect.ValueOf(args).Elem().Interface(), func(ctx context.Context) (any, error) {
				err := next(ctx, args, result)
				return resultOf(result), err
			})
			return err
		}
	})
	return err
}

// resultName returns the name that decides whether the result is a secret. An unnamed string result
// takes the method's name, so that the result of IssueToken is masked.
func resultName(site *weft.Site) string {
	info := site.Info()
	if _, result := site.Types(); result.Kind() == reflect.String && info.Result == "" {
		return info.Name
	}
	return info.Result
}

// resultOf returns what a method's result points to, or nil if the method has none.
func resultOf(pointer any) any {
	if _, none := pointer.(*struct{}); none {
		return nil
	}
	return reflect.ValueOf(pointer).Elem().Interface()
}

func (o *Options) recorder(site *weft.Site) (*Recorder, error) {
	app, info := site.App(), site.Info()
	args, result := site.Types()
	secrets := weft.SiteState[weft.Secrets](site)
	secrets.Names = append(secrets.Names, o.Omit...)
	for _, name := range o.Omit {
		// A directive on a type need not suit each of its methods, so one is enough.
		key := fmt.Sprint("audit ", info.Package, ".", info.Type, " ", name)
		omission := weft.Ensure(app, key, &omission{})
		if redact.MayHold(args, name) || redact.MayHold(result, name) || redact.NewNames(name).Has(info.Result) {
			omission.applies.Store(true)
		}
		check := func() error {
			if omission.applies.Load() {
				return nil
			}
			return fmt.Errorf("weft: %v: audit: omit names %q, which is no parameter, and no field of one or of the result; correct it", info, name)
		}
		site.OnDone(func(woven bool) {
			if woven {
				app.AddCheck(key, check)
			}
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
