package engine

import (
	"context"
	"sync"
	"time"

	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/vary"
)

// A write often evicts an inner cache and an outer one that is built from it. A load
// between the two evictions, or on a node that has heard of only one, would store the
// old inner value in the outer cache for a whole ttl. So during a load and for this long
// after it, evicting an inner key that it has read evicts the loaded keys too.
const nestedWindow = 5 * time.Second

// An outerLoad is the [vary.Watcher.Owner] of a load.
type outerLoad struct {
	cache *Cache
	items []*item

	mu       sync.Mutex
	keys     []string // of the items, once it has read an inner cache
	releases []func()
	ended    bool
}

// noteRead is called before the cache is asked for the items.
func (c *Cache) noteRead(ctx context.Context, items []*item) {
	var outer *outerLoad
	if watcher := vary.Current(ctx); watcher != nil {
		outer, _ = watcher.Owner.(*outerLoad)
	}
	if outer == nil {
		return
	}
	outer.mu.Lock()
	defer outer.mu.Unlock()
	if outer.ended {
		return
	}
	for _, it := range outer.items[len(outer.keys):] {
		outer.keys = append(outer.keys, it.key)
	}
	for _, it := range items {
		outer.releases = append(outer.releases, c.space.Depend(it.key, outer))
	}
}

// noteRead is called when the items have their answers, since only those tell the tags.
func (t *Tags) noteRead(ctx context.Context, items []*item) {
	for _, it := range items {
		if it.entry == nil {
			continue
		}
		tags := make([]*item, len(it.entry.Tags))
		for i, tag := range it.entry.Tags {
			tags[i] = &item{key: tag.Key}
		}
		if t.Cache.noteRead(ctx, tags); it.entry.Void() {
			vary.OnlyForCaller(ctx)
		}
	}
}

// Awaiting lets the callers who wait for the load see whether it needs what they hold.
func (o *outerLoad) Awaiting() {
	for _, it := range o.items {
		it.flight.Wake()
	}
}

func (o *outerLoad) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.ended, o.items = true, nil; len(o.releases) > 0 {
		time.AfterFunc(nestedWindow, func() {
			for _, release := range o.releases {
				release()
			}
		})
	}
}

// evictOuter is told by the local tier which loads had read the keys that it has evicted.
func evictOuter(loads map[any]struct{}) {
	keys := map[*Cache][]string{}
	for load := range loads {
		o := load.(*outerLoad)
		keys[o.cache] = append(keys[o.cache], o.keys...)
	}
	for c, keys := range keys {
		c.EvictNow(context.Background(), driver.Eviction{Keys: keys})
	}
}
