package storetest

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/weft/weft/cache"
)

// evictionTests hold whether or not nodes share their entries.
var evictionTests = map[string]func(*cacheRig){
	"EachKindOfChangeReachesTheOtherNode": changesArrive,
	"EvictionOfManyKeysReachesAll":        manyEvicted,
	"ALoadThatAnotherNodeOvertakesEnds":   overtakenByAnother,
	"NoEvictionOfACrowdIsMissed":          crowdEvicts,
}

// seen returns when a change that is made now must show. Without a local tier that is at once.
func (r *cacheRig) seen() time.Time {
	if r.local {
		return time.Now()
	}
	return time.Now().Add(-staleBound)
}

func changesArrive(r *cacheRig) {
	ctx := r.as("acme", "")
	a, b := r.tagged(r.a, cache.Config{Name: "c"}), r.tagged(r.b, cache.Config{Name: "c"})
	stranger := r.tagged(r.stranger().a, cache.Config{Name: "c"})
	stranger.want(ctx, "key", "old", "old")
	for key, change := range map[string]func(){
		"key":      func() { b.Evict(ctx, "key") },
		"\xff\x00": func() { b.Evict(r.Context(), "\xff\x00") },
		"all":      func() { b.Clear(ctx) },
		"put":      func() { b.put(ctx, "put", "new") },
		"tag":      func() { r.evictTag(ctx, "old") },
	} {
		a.want(ctx, key, "old", "old")
		change()
		a.wantSoon(ctx, r.seen(), key, "new")
	}
	stranger.want(ctx, "key", "new", "old")
}

func manyEvicted(r *cacheRig) {
	a, b := pair[int](r, cache.Config{})
	keys := make([]string, 500)
	for i := range keys {
		keys[i] = fmt.Sprint(i)
	}
	b.want(r.Context(), "499", 1, 1)
	b.want(r.Context(), "500", 1, 1)
	a.Evict(r.Context(), keys...)
	b.wantSoon(r.Context(), time.Now(), "499", 2)
	b.want(r.Context(), "500", 2, 1)
}

func overtakenByAnother(r *cacheRig) {
	a, b := pair[string](r, cache.Config{})
	_, err := a.Get(r.Context(), "k", func(ctx context.Context, _ string) (string, error) { b.Evict(ctx, "k"); return "old", nil })
	r.must(err)
	a.wantSoon(r.Context(), r.seen(), "k", "new")
}

func crowdEvicts(r *cacheRig) {
	a, b := pair[int64](r, cache.Config{})
	nodes := [...]probe[int64]{a, b}
	var source [64]atomic.Int64
	together(len(source), func(i int) {
		for range 5 {
			_, _ = nodes[i%2].Get(r.Context(), fmt.Sprint(i), func(context.Context, string) (int64, error) { return source[i].Load(), nil })
			source[i].Add(1)
			nodes[1-i%2].Evict(r.Context(), fmt.Sprint(i))
		}
	})
	evicted := r.seen()
	for i := range source {
		nodes[i%2].wantSoon(r.Context(), evicted, fmt.Sprint(i), 5)
	}
}
