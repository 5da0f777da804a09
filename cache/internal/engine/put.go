package engine

import (
	"context"
	"reflect"
	"time"

	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/cache/internal/entry"
	"github.com/weft/weft/cache/internal/local"
	"github.com/weft/weft/vary"
)

// A put is a write whose result replaces an entry.
type put struct {
	*Writer
	mark    local.Mark
	began   time.Time
	watcher *vary.Watcher
	places  []Place
	items   []*item
}

func (w *Writer) beginPut(ctx context.Context) (context.Context, *put) {
	p := &put{Writer: w, mark: w.Cache.space.Now(), began: time.Now()}
	ctx, p.watcher = vary.Watch(ctx)
	return ctx, p
}

// keep copies the result now, as the caller may change it before the commit. A result
// that depends on more than the partition is not kept.
func (p *put) keep(ctx context.Context, variants []variant, result any) {
	if p.watcher.End(ctx); p.watcher.Varies() {
		return
	}
	own := reflect.New(p.Codec.Type) // outer advice may replace the result in place
	own.Elem().Set(reflect.ValueOf(result).Elem())
	for i := range variants {
		place := Place{variant: &variants[i], group: vary.Partition(ctx)}
		if e := place.keep(ctx, p.Codec, entry.Answer{Value: own.Interface()}); e != nil && e.Lifetime > 0 {
			if p.TTL > 0 {
				e.Lifetime = min(e.Lifetime, p.TTL+place.Stale)
			}
			p.places, p.items = append(p.places, place), append(p.items, &item{entry: e})
		}
	}
}

func (p *put) hasEntries() bool { return p != nil && len(p.items) > 0 }

// replace evicts every copy of the key and stores the new entries. If another write of
// the key has overlapped this one, it is unknown which came last, so it stores nothing.
func (p *put) replace(ctx context.Context, key string) {
	c := p.Cache
	c.evictions.Add(1)
	var ticket string
	if c.store != nil {
		ticket = c.store.Replace(ctx, key, p.began)
	} else if c.peers != nil {
		c.peers.Evict(ctx, driver.Eviction{Keys: []string{key}})
	}
	claim := c.space.Replace(key, p.mark)
	defer claim.Release()
	for i, it := range p.items {
		it.key, it.claim, it.ticket = key, claim, ticket
		p.places[i].store(ctx, p.items[i:i+1])
	}
}
