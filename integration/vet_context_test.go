package integration

import (
	"strings"
	"testing"
)

// Each of these files serves one user's result to another. The first is the control.
func TestVetReportsCachedCodeThatServesAnotherUsersResult(t *testing.T) {
	leaks := map[string]string{
		"no_key.go": `
//weft:cache ttl=1m
func (s *Shop) doPlain(ctx context.Context) (string, error) { return sessionOf(ctx).User, nil }`,
		"other_field.go": `
//weft:cache ttl=1m key="{sessionOf(ctx).Language}"
func (s *Shop) doGreeting(ctx context.Context) (string, error) { return sessionOf(ctx).User, nil }`,
		"outer_context.go": `
func (s *Shop) Name(ctx context.Context) (string, error) {
	return s.names.Get(ctx, "me", func(context.Context, string) (string, error) { return userOf(ctx), nil })
}`,
	}
	w := newWorkspace(t)
	w.write("shop.go", `package shop

import (
	"context"

	"`+weftModule+`"
	"`+weftModule+`/cache"
)

type Shop struct {
	weft  shopWeft
	names *cache.Cache[string, string]
}

func (s *Shop) Init(app *weft.App) error { return s.weave(app) }

type session struct{ User, Language string }

func sessionOf(ctx context.Context) session { return ctx.Value(session{}).(session) }
func userOf(ctx context.Context) string     { return weft.CallerFrom(ctx).User }
`)
	for name, text := range leaks {
		w.write(name, "package shop\n\nimport \"context\"\n"+text+"\n")
	}
	w.useCheckout()
	w.run("go", "tool", "weft", "gen")
	out, _ := w.try("go", "tool", "weft", "vet")
	for name := range leaks {
		if !strings.Contains(out, name+":") {
			t.Errorf("vet reports nothing in %s; it says:\n%s", name, out)
		}
	}
}
