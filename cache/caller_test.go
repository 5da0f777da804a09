package cache_test

import (
	"context"
	"net/netip"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
)

func TestReadingTheCallerMakesAnEntryThatCallersOwn(t *testing.T) {
	ann := weft.Caller{User: "ann", RequestID: "1"}
	for name, c := range map[string]struct {
		other weft.Caller
		want  int
	}{
		"the same user's next request": {weft.Caller{User: "ann", RequestID: "2"}, 1},
		"another user":                 {weft.Caller{User: "bob"}, 2},
		"nobody":                       {weft.Caller{}, 2},
		"other permissions":            {weft.Caller{User: "ann", Perms: []string{"p"}}, 2},
		"another department":           {weft.Caller{User: "ann", Department: "d"}, 2},
		"another address":              {weft.Caller{User: "ann", Addr: netip.IPv6Loopback()}, 2},
		"another browser":              {weft.Caller{User: "ann", Request: &weft.Request{UserAgent: "b"}}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			profiles, next := newCache[int](t, hour), counter()
			load := func(ctx context.Context, id int) (int, error) { weft.CallerFrom(ctx); return next(ctx, id) }
			equal(t, must(profiles.Get(weft.WithCaller(t.Context(), ann), 1, load)), 1)
			equal(t, must(profiles.Get(weft.WithCaller(t.Context(), c.other), 1, load)), c.want)
		})
	}
}

func TestReadingTheTenantOrTheRequestIDKeepsAnEntryShared(t *testing.T) {
	c := newCache[string](t, hour)
	load := func(ctx context.Context, _ int) (string, error) { return weft.Tenant(ctx) + weft.RequestID(ctx), nil }
	for _, name := range []string{"ann", "bob"} {
		ctx := weft.WithCaller(t.Context(), weft.Caller{User: name, Tenant: "acme:", RequestID: name})
		equal(t, must(c.Get(ctx, 1, load)), "acme:ann")
	}
}

// A load that met no guard does not prove that the next one has none.
func TestOnlyASharedReaderServesWhatOthersWrote(t *testing.T) {
	refuse := func(context.Context, int) (int, error) { return 0, weft.Forbidden }
	for _, writer := range []string{"", "boss", "bob"} {
		for shared, want := range map[bool]error{false: weft.Forbidden, true: nil} {
			c, bob := newCache[int](t, cache.Config{TTL: time.Hour, Shared: shared}), as(t.Context(), "bob")
			must(c.Get(bob, 1, counter()))
			must(c.Put(as(t.Context(), writer), 2, func(context.Context) (int, error) { return 7, nil }))
			equal(t, second(c.Get(bob, 2, refuse)), want)
		}
	}
}
