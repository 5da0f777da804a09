package storetest

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
)

// tagged returns a cache whose values are lists of their own tags.
func (r *cacheRig) tagged(app *weft.App, config cache.Config) probe[string] {
	r.Helper()
	if config.Local = &r.local; config.TTL == 0 {
		config.TTL = 5 * time.Minute
	}
	c, err := cache.NewTagged(app, config, func(_, value string) []string { return strings.Fields(value) })
	r.must(err)
	return probe[string]{c, r}
}

// evictTag has the second node do it, and returns when.
func (r *cacheRig) evictTag(ctx context.Context, tag string) time.Time {
	r.Helper()
	m, err := cache.Of(r.b)
	r.must(err)
	r.must(m.EvictTags(ctx, tag))
	return time.Now()
}

func tagEvicts(r *cacheRig) {
	ctx := r.Context()
	lists, pages, otherNode := r.tagged(r.a, cache.Config{Name: "lists"}), r.tagged(r.a, cache.Config{Name: "pages"}), r.tagged(r.b, cache.Config{Name: "lists"})
	lists.get(ctx, "both", "1 2")
	lists.get(ctx, "one", "1")
	pages.get(ctx, "two", "2")
	otherNode.want(ctx, "both", "new", "1 2")
	evicted := r.evictTag(ctx, "2")
	pages.wantSoon(ctx, evicted, "two", "2 new")
	lists.wantSoon(ctx, evicted, "both", "1 3")
	otherNode.want(ctx, "both", "newer", "1 3")
	lists.want(ctx, "one", "new", "1")
}

func tagStaysInTenant(r *cacheRig) {
	c, acme, other, none := r.tagged(r.a, cache.Config{Name: "c"}), r.as("acme", ""), r.as("other", ""), r.Context()
	for _, ctx := range []context.Context{acme, other, none} {
		c.get(ctx, "k", "1")
	}
	evicted := r.evictTag(acme, "1")
	c.wantSoon(acme, evicted, "k", "1 new")
	c.wantSoon(none, evicted, "k", "1 new")
	c.want(other, "k", "1 new", "1")
	c.wantSoon(other, r.evictTag(none, "1"), "k", "1 new")
}

func tagOvertakes(r *cacheRig) {
	c := r.tagged(r.a, cache.Config{Name: "c"})
	_, err := c.Get(r.Context(), "k", func(context.Context, string) (string, error) {
		r.evictTag(r.Context(), "1")
		return "1", nil
	})
	r.must(err)
	c.want(r.Context(), "k", "1 new", "1 new")
}

func staleEnds(r *cacheRig) {
	ctx, down, config := r.Context(), errors.New("down"), cache.Config{Name: "c", TTL: 50 * time.Millisecond, Stale: time.Hour}
	a, b := r.tagged(r.a, config), r.tagged(r.b, config)
	for _, key := range []string{"kept", "by key", "by tag", "refused", "reloaded"} {
		a.get(ctx, key, key)
	}
	time.Sleep(config.TTL + clockSlack)
	b.want(ctx, "reloaded", "new", "new")
	got, err := b.Get(ctx, "kept", func(context.Context, string) (string, error) { return "", down })
	equalUnlessSlow(r.fleet, "the error in place of the stale value", err, nil)
	equal(r.fleet, "the stale value", got, "kept")
	b.Evict(ctx, "by key")
	r.evictTag(ctx, "tag")
	equal(r.fleet, "the refusal", b.fail(ctx, "refused", weft.Forbidden), error(weft.Forbidden))
	for _, key := range []string{"by key", "by tag", "refused"} {
		equal(r.fleet, "the error for "+key, b.fail(ctx, key, down), down)
	}
}
