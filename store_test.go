package weft_test

import (
	"context"
	"testing"

	"github.com/weft/weft"
)

func TestAStoreForOneConcernWinsAndTheGeneralOneConnectsLast(t *testing.T) {
	s := &shop{}
	component := func(name string) weft.Option {
		return func(app *weft.App) error {
			s.note(name)
			return app.AddHook(t.Context(), weft.Hook{Stop: func(context.Context) error { s.note("stop " + name); return nil }})
		}
	}
	general := weft.GeneralStore(weft.Options(weft.StoreFor("lock", component("general locks")), weft.StoreFor("cache", component("cache"))))
	check(newApp(general, weft.StoreFor("lock", component("own locks"))).Stop(t.Context()))
	equal(t, s.events(), "own locks, cache, stop own locks, stop cache")

	s.log = nil
	wantError(t, second(weft.New("test", general, weft.WithLogger(nil))), "the logger is nil")
	wantError(t, second(weft.New("test", general, general)), "has a store already")
	equal(t, s.events(), "")
	wantError(t, second(weft.New("test", weft.StoreFor("lock", component("a")), weft.StoreFor("lock", component("b")))), "lock: the app has a store already")
}
