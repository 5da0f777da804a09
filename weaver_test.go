package weft_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/weft/weft"
)

func TestAdviceRunsInStageOrder(t *testing.T) {
	s := &shop{}
	app := newApp(weft.WithAdvisors(weft.Advisor{
		Name: "advisor", Stage: weft.StageCache, Pointcut: weft.HasDirective("tx"),
		Advice: weft.Before(func(context.Context, weft.Call) error { s.note("advisor"); return nil }),
	}, weft.Advisor{Name: "elsewhere", Pointcut: weft.OnType("other"), Advice: weft.Before(nil)}))
	check(s.weave(app, s.noting("tx", weft.StageTx), s.noting("cache", weft.StageCache), s.noting("retry", weft.StageTx-10), s.noting("auth", weft.StageAuth)))
	equal(t, must(s.Greet(t.Context(), "ann")), "hello ann")
	equal(t, s.events(), "auth, advisor, cache, retry, tx, body")
	var stages []string
	for _, step := range app.Methods()[0].Chain {
		stages = append(stages, step.Stage.String())
	}
	equal(t, stages, []string{"auth", "cache", "cache", "tx-10", "tx"})
}

func TestAspectsAndAdvisorsHaveTheSameForms(t *testing.T) {
	before := func(s *shop, name string) error {
		if s.note("before"); name == "eve" {
			return weft.Forbidden
		}
		return nil
	}
	asAspect := func(s *shop) error {
		return s.weave(newApp(), aspect{"forms", weft.StageAuth, func(m method) error {
			m.Before(weft.StageAuth, func(_ context.Context, a greetArgs) error { return before(s, a.Name) })
			m.AfterReturning(weft.StageAuth, func(_ context.Context, _ greetArgs, result string) { s.note(result) })
			m.AfterFailing(weft.StageAuth, func(_ context.Context, _ greetArgs, err error) { s.note(err.Error()) })
			return nil
		}})
	}
	asAdvisors := func(s *shop) error {
		return s.weave(newApp(
			everywhere(weft.Before(func(_ context.Context, c weft.Call) error {
				name, _ := weft.Arg[string](c, "name")
				return before(s, name)
			})),
			everywhere(weft.AfterReturning(func(_ context.Context, c weft.Call) { result, _ := weft.Result[string](c); s.note(result) })),
			everywhere(weft.AfterFailing(func(_ context.Context, _ weft.Call, err error) { s.note(err.Error()) })),
		))
	}
	for name, want := range map[string]string{
		"ann":   "before, body, hello ann, <nil>",
		"eve":   "before, forbidden",
		"":      "before, body, no name, no name",
		"panic": "before, body, the call panicked, panic: oops",
	} {
		for _, weave := range []func(*shop) error{asAspect, asAdvisors} {
			s := &shop{}
			check(weave(s))
			weft.Protect(func() error { return second(s.Greet(t.Context(), name)) }, func(err error) { s.note(fmt.Sprint(err)) })
			equal(t, s.events(), want)
		}
	}
}

func TestUnwovenAndCopiedValuesNeverRunTheBody(t *testing.T) {
	woven, copied := &shop{}, &shop{}
	check(woven.weave(newApp()))
	reflect.ValueOf(copied).Elem().Set(reflect.ValueOf(woven).Elem()) // go vet refuses a plain copy
	for _, s := range []*shop{{}, copied} {
		equal(t, errors.Is(second(s.Greet(t.Context(), "ann")), weft.ErrNotWoven), true)
		equal(t, s.events()+woven.events(), "")
	}
}

func TestSecondWeaveFailsAndChangesNothing(t *testing.T) {
	s, app := &shop{}, newApp()
	check(s.weave(app, s.noting("first", weft.StageAuth)))
	wantError(t, s.weave(app, s.noting("second", weft.StageAuth)), "woven already")
	must(s.Greet(t.Context(), "ann"))
	equal(t, s.events(), "first, body")
}

func TestWeaveReportsAllFaultsAtOnce(t *testing.T) {
	s, app := &shop{}, newApp()
	broken := aspect{"broken", weft.StageAuth, func(method) error { return errNoName }}
	misplaced := aspect{"misplaced", weft.StageAuth, s.noting("", weft.StageTx).apply}
	err := s.weave(app, broken, misplaced)
	wantError(t, err, "shop.Greet: broken: no name")
	wantError(t, err, "declares stage auth but advises at tx")
	wantError(t, s.weave(nil, broken), "nil app")
	wantError(t, second(s.Greet(t.Context(), "ann")), "not woven")
	equal(t, len(app.Methods()), 0)
}

func TestWithoutAdviceRunsBareBodies(t *testing.T) {
	s := &shop{}
	check(s.weave(newApp(weft.WithoutAdvice(), everywhere(weft.Before(nil))), s.noting("auth", weft.StageAuth)))
	must(s.Greet(t.Context(), "ann"))
	equal(t, s.events(), "body")
}

func TestAFailedWeaveLeavesNoTrace(t *testing.T) {
	for name, fail := range map[string]func(method) error{
		"an aspect fails": func(method) error { return errNoName },
		"OnWoven fails": func(m method) error {
			m.OnWoven(func(weft.Info, weft.Func[greetArgs, string]) error { return errNoName })
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, app := &shop{}, newApp()
			done := aspect{"done", weft.StageAuth, func(m method) error {
				(*weft.Site)(m).OnDone(func(woven bool) { s.note(fmt.Sprint(woven)) })
				return nil
			}}
			wantError(t, s.weave(app, done, aspect{"broken", weft.StageAuth, fail}), "no name")
			wantError(t, second(s.Greet(t.Context(), "ann")), "not woven")
			equal(t, len(app.Methods()), 0)
			check(s.weave(app, done))
			equal(t, app.Methods()[0].Instance(), "") // or it would share no entries with other nodes
			equal(t, s.events(), "false, true")
		})
	}
}

func TestTypedAndUntypedAdviceMix(t *testing.T) {
	s := &shop{}
	untyped := func(name string, stage weft.Stage) aspect {
		return aspect{name, stage, func(m method) error {
			greeting := weft.Untyped[string](func(a greetArgs, result string) string { return result + " (" + name + " saw " + a.Name + ")" })
			(*weft.Site)(m).Around(stage, func(next weft.UntypedFunc) weft.UntypedFunc {
				return func(ctx context.Context, args, result any) error {
					err := next(ctx, args, result)
					*result.(*string) = greeting(ctx, args, result)
					return err
				}
			})
			return nil
		}}
	}
	check(s.weave(newApp(), untyped("a", weft.StageAuth), untyped("b", weft.StageLimit), s.noting("typed", weft.StageCache), untyped("c", weft.StageTx)))
	equal(t, must(s.Greet(t.Context(), "ann")), "hello ann (c saw ann) (b saw ann) (a saw ann)")
	equal(t, s.events(), "typed, body")
}
