package auth_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/auth"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/weftgen"
	"github.com/weft/weft/wefttest"
)

func as(ctx context.Context, user, perms, roles string) context.Context {
	return weft.WithCaller(ctx, weft.Caller{User: user, Perms: strings.Fields(perms), Roles: strings.Fields(roles)})
}

type check = func(context.Context) error

// guard weaves an empty body under the directives.
func guard(app *weft.App, directives ...auth.Options) (check, error) {
	var chain weftgen.Chain[weft.Func[struct{}, struct{}]]
	w := weftgen.NewWeaver(new(struct{}), app)
	m := weftgen.NewSite(w, "Guarded", weftgen.Wrap[struct{}, struct{}], func(context.Context, struct{}) (struct{}, error) { return struct{}{}, nil })
	for _, o := range directives {
		if w.Begin("auth", auth.Stage, "") {
			w.End(auth.Aspect[struct{}, struct{}](m, o))
		}
	}
	chain.Bind(w)
	return func(ctx context.Context) error { _, err := chain.Func("Guarded")(ctx, struct{}{}); return err }, w.Finish()
}

func mustGuard(t *testing.T, directives ...auth.Options) check {
	t.Helper()
	c, err := guard(wefttest.New(t), directives...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestChecksAdmitOnlyThoseWhoQualify(t *testing.T) {
	ctx := t.Context()
	callers := []context.Context{
		ctx, as(ctx, "", "*:*:*", "boss"), as(ctx, "1", "", ""), as(ctx, "1", "a", ""), as(ctx, "1", "b", "boss"),
		as(ctx, "1", "a b", ""), as(ctx, "1", "*:*:*", ""), as(ctx, "1", "A * a:* boss", "admin a"), weft.AsSystem(ctx),
	}
	letters := map[weft.Code]string{"": "+", weft.Unauthenticated: "?", weft.Forbidden: "-"}
	list := strings.Fields
	for name, c := range map[string]struct {
		check check
		want  string // for each caller
	}{
		"logged in":   {mustGuard(t, auth.Options{}), "??+++++++"},
		"any perm":    {mustGuard(t, auth.Options{Perm: []string{"a", " b"}}), "??-++++-+"},
		"any role":    {mustGuard(t, auth.Options{Role: list("boss chief")}), "??--+---+"},
		"both":        {mustGuard(t, auth.Options{Perm: list("a b"), Role: list("boss")}), "??--+---+"},
		"repeated":    {mustGuard(t, auth.Options{Perm: list("a")}, auth.Options{Perm: list("b")}), "??---++-+"},
		"plain login": {auth.RequireLogin, "??+++++++"},
		"plain perm":  {func(ctx context.Context) error { return auth.RequirePerm(ctx, "a") }, "??-+-++-+"},
		"plain role":  {func(ctx context.Context) error { return auth.RequireRole(ctx, "boss") }, "??--+---+"},
		"no perms":    {func(ctx context.Context) error { return auth.RequirePerm(ctx) }, "??------+"},
		"no roles":    {func(ctx context.Context) error { return auth.RequireRole(ctx) }, "??------+"},
	} {
		var got strings.Builder
		for _, caller := range callers {
			got.WriteString(letters[weft.CodeOf(c.check(caller))])
		}
		if got.String() != c.want {
			t.Errorf("%s: got %s, want %s", name, &got, c.want)
		}
	}
}

func TestEmptyNamesFailInWeave(t *testing.T) {
	for _, o := range []auth.Options{{Perm: []string{}}, {Perm: []string{"a", " "}}, {Role: []string{""}}} {
		if _, err := guard(wefttest.New(t), o); err == nil || !strings.Contains(err.Error(), "empty name") {
			t.Errorf("%+v: got %v", o, err)
		}
	}
}

func TestPassingAllocatesNothing(t *testing.T) {
	ctx := as(t.Context(), "1", "a", "boss")
	directive := mustGuard(t, auth.Options{Perm: []string{"a"}, Role: []string{"boss"}})
	if n := testing.AllocsPerRun(100, func() {
		if err := errors.Join(directive(ctx), auth.RequirePerm(ctx, "b", "a"), auth.RequireRole(ctx, "boss")); err != nil {
			t.Fatal(err)
		}
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestCheckInsideACacheKeepsCallersApart(t *testing.T) {
	for name, check := range map[string]check{
		"directive": mustGuard(t, auth.Options{Perm: []string{"a"}}),
		"plain":     func(ctx context.Context) error { return auth.RequirePerm(ctx, "a") },
	} {
		ctx := t.Context()
		callers := []context.Context{as(ctx, "1", "a x", ""), as(ctx, "2", "x", ""), ctx, as(ctx, "3", "x a", "")}
		for first := range callers {
			c, err := cache.New[int, weft.Code](wefttest.New(t), cache.Config{Name: "page", TTL: time.Hour})
			if err != nil {
				t.Fatal(err)
			}
			loads := 0
			load := func(ctx context.Context, _ int) (weft.Code, error) { loads++; return weft.CodeOf(check(ctx)), nil }
			for i := range 2 * len(callers) {
				caller := callers[(first+i)%len(callers)]
				if got, err := c.Get(caller, 0, load); got != weft.CodeOf(check(caller)) || err != nil {
					t.Errorf("%s: user %q got %q, %v", name, weft.CallerFrom(caller).User, got, err)
				}
			}
			if loads != 3 {
				t.Errorf("%s: %d loads, want one for each verdict", name, loads)
			}
		}
	}
}
