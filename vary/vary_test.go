package vary_test

import (
	"context"
	"testing"

	"github.com/weft/weft/vary"
)

type languageKey struct{}

func speaking(ctx context.Context, language string) context.Context {
	return context.WithValue(ctx, languageKey{}, language)
}

var language = vary.Dimension{Name: "language", Of: func(ctx context.Context) (string, error) {
	value, _ := ctx.Value(languageKey{}).(string)
	return value, nil
}}

func readLanguage(ctx context.Context) {
	value, _ := language.Of(ctx)
	vary.On(ctx, language, value)
}

func TestAResultGoesOnlyToCallersWhomItFits(t *testing.T) {
	for name, c := range map[string]struct {
		body        func(context.Context)
		same, other bool // whether a caller with that language may have it
	}{
		"it reads nothing":      {func(context.Context) {}, true, true},
		"it reads the language": {readLanguage, true, false},
		"in detached work":      {func(ctx context.Context) { readLanguage(speaking(vary.Detach(ctx), "zh")) }, true, false},
		"only for a log":        {func(ctx context.Context) { readLanguage(vary.Ignore(ctx)) }, true, true},
		"in an inner call": {func(ctx context.Context) {
			inner, w := vary.Watch(ctx)
			readLanguage(inner)
			w.End(ctx)
		}, true, false},
		"with two values":         {func(ctx context.Context) { readLanguage(ctx); readLanguage(speaking(ctx, "fr")) }, false, false},
		"as another caller":       {func(ctx context.Context) { readLanguage(speaking(vary.ActAs(ctx, language), "en")) }, true, false},
		"from an unknown context": {func(ctx context.Context) { vary.On(ctx, vary.Dimension{Name: "dice"}, "6") }, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			var tracker vary.Tracker
			ctx := speaking(t.Context(), "zh")
			inner, w := vary.Watch(ctx)
			c.body(inner)
			w.End(ctx)
			stored, err := tracker.Learn(ctx, w)
			for spoken, want := range map[string]bool{"zh": c.same, "en": c.other} {
				caller := speaking(t.Context(), spoken)
				group, _ := tracker.Group(caller)
				if finds := err == nil && group == stored; finds != want || w.Accepts(caller) != want {
					t.Errorf("%s: finds it: %t, may wait for it: %t; want %t", spoken, finds, w.Accepts(caller), want)
				}
			}
		})
	}
}
