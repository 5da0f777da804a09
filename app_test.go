package weft_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/weftgen"
)

func TestNewRefusesBadInputAndClosesWhatItOpened(t *testing.T) {
	for _, name := range []string{"", "a:b", "a b", "{a}"} {
		wantError(t, second(weft.New(name)), "cannot name an app")
	}
	equal(t, must(weft.New("商店-2.eu")).Name(), "商店-2.eu")

	s := &shop{}
	open := func(app *weft.App) error {
		return app.AddHook(t.Context(), weft.Hook{Stop: s.hook("open", nil, nil).Stop})
	}
	_, err := weft.New("test", open, weft.WithLogger(nil), weft.WithAdvisors(weft.Advisor{Name: "half"}))
	wantError(t, err, "logger is nil")
	wantError(t, err, `"half" is incomplete`)
	equal(t, s.events(), "-open")
}

func TestResourcesAreFoundByAppTypeAndName(t *testing.T) {
	app := newApp()
	check(weft.Provide(app, "a", 1))
	check(weft.Provide(app, "a", "text"))
	wantError(t, weft.Provide(app, "a", 2), "already has")
	equal(t, weft.Ensure(app, "a", 3), 1)
	equal(t, weft.Ensure(app, "b", 4), 4)
	equal(t, fmt.Sprint(weft.Lookup[int](app, "b")), "4 true")
	equal(t, fmt.Sprint(weft.Lookup[int](newApp(), "b")), "0 false")
}

func TestSettingThatWouldMissWovenMethodsIsRefused(t *testing.T) {
	app := newApp()
	var chain weftgen.Chain[weft.Func[struct{}, struct{}]]
	w := weftgen.NewWeaver(new(shop), app)
	weftgen.NewSite(w, "Open", weftgen.Wrap[struct{}, struct{}], func(context.Context, struct{}) (struct{}, error) { return struct{}{}, nil })
	chain.Bind(w)
	check(weft.WithMetrics()(app))
	check(w.Finish())
	for _, option := range []weft.Option{weft.WithMetrics(), weft.WithoutAdvice(), weft.WithAdvisors(), weft.WithLogger(app.Logger())} {
		if err := option(app); err == nil || !strings.Contains(err.Error(), "pass it to weft.New") {
			t.Errorf("got %v", err)
		}
	}
}
