package weft_test

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/weftgen"
)

// A shop is woven by hand, as generated code would do it.
type shop struct {
	greet weftgen.Chain[weft.Func[greetArgs, string]]
	log   []string
}

type greetArgs struct {
	Name string `weft:"name"`
}

type method = *weft.Method[greetArgs, string]

var errNoName = errors.New("no name")

func (s *shop) Greet(ctx context.Context, name string) (string, error) {
	return s.greet.Func("shop.Greet")(ctx, greetArgs{name})
}

func (s *shop) doGreet(_ context.Context, a greetArgs) (string, error) {
	s.note("body")
	switch a.Name {
	case "":
		return "", errNoName
	case "panic":
		panic("oops")
	}
	return "hello " + a.Name, nil
}

func (s *shop) weave(app *weft.App, aspects ...aspect) error {
	w := weftgen.NewWeaver(new(shop), app)
	m := weftgen.NewSite(w, "Greet", weftgen.Wrap[greetArgs, string], s.doGreet)
	for _, a := range aspects {
		if w.Begin(a.name, a.stage, "") {
			w.End(a.apply(method(m)))
		}
	}
	s.greet.Bind(w)
	return w.Finish()
}

type aspect struct {
	name  string
	stage weft.Stage
	apply func(method) error
}

// noting returns an aspect that logs its name.
func (s *shop) noting(name string, stage weft.Stage) aspect {
	return aspect{name, stage, func(m method) error {
		m.Before(stage, func(context.Context, greetArgs) error { s.note(name); return nil })
		return nil
	}}
}

func (s *shop) note(event string) { s.log = append(s.log, event) }

func (s *shop) events() string { return strings.Join(s.log, ", ") }

func newApp(options ...weft.Option) *weft.App { return must(weft.New("test", options...)) }

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func second[T any](_ T, err error) error { return err }

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}
