package cache_test

import (
	"context"
	"testing"

	"github.com/weft/weft/cache"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/wefttest"
)

type node struct {
	Next *node
	Data []byte
}

func smallCache(t *testing.T) *cache.Cache[int, *node] {
	t.Helper()
	return must(cache.New[int, *node](wefttest.NewOn(t, memstore.Use(memstore.CacheBytes(1<<20))), refreshing))
}

func TestCyclicAndOversizedValuesAreReturnedButNotStored(t *testing.T) {
	cyclic := &node{}
	cyclic.Next = cyclic
	for _, value := range []*node{cyclic, {Data: make([]byte, 1<<19)}} {
		c := smallCache(t)
		must(c.Put(t.Context(), 1, func(context.Context) (*node, error) { return value, nil }))
		for range 2 {
			got := must(c.Get(t.Context(), 1, func(context.Context, int) (*node, error) { return value, nil }))
			equal(t, got == value, true) // a hit would be a copy
		}
	}
}

func TestMemoryIsBounded(t *testing.T) {
	const keys, size = 1000, 10 << 10
	c, kept := smallCache(t), 0
	for id := range keys {
		must(c.Get(t.Context(), id, func(context.Context, int) (*node, error) { return &node{Data: make([]byte, size)}, nil }))
	}
	for id := range keys {
		if second(c.Get(t.Context(), id, func(context.Context, int) (*node, error) { return nil, errDown })) == nil {
			kept++
		}
	}
	if room := 1 << 20 / size; kept > room || kept < room/2 {
		t.Errorf("%d entries stay, in room for %d", kept, room)
	}
}
