package engine

import (
	"context"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/cache/internal/entry"
	"github.com/weft/weft/cache/internal/local"
	"github.com/weft/weft/txn"
	"github.com/weft/weft/vary"
)

// A Write is one call of a writer's method.
type Write struct {
	Run func(context.Context) error
	// KeyInput and Result are pointers, to what Run has set by the time that it returns.
	KeyInput, Result any
	// Conditions evaluates when and unless, after a success. It may be nil.
	Conditions func() (when, unless bool)
}

// Do runs the method. It evicts whenever some of the method's writes may have become
// visible, and so also after a failure or a panic that has left a write behind.
func (w *Writer) Do(ctx context.Context, call Write) error {
	plan := w.plan.get(w.Cache)
	if plan.err != nil {
		return plan.err
	}
	keys := w.keyFuncs(ctx, plan, call.KeyInput)
	inner, writes := txn.Watch(ctx)
	// The body, and the work that it starts, must not read the entry that is about to go.
	inner, endFresh := vary.Fresh(inner, w.Cache.name)
	defer endFresh()
	var put *put
	if len(plan.variants) > 0 {
		inner, put = w.beginPut(inner)
		defer put.watcher.End(ctx)
	}
	// Without a result there may be no key, as with key="{result.ID}".
	succeeded, hasKey, skip := false, false, false
	defer func() {
		e := w.eviction(ctx, keys, hasKey)
		if skip || !e.All && len(e.Keys) == 0 {
			return
		}
		if succeeded {
			writes.AddEnclosing()
		}
		var evicted atomic.Bool
		writes.First(succeeded, func(ctx context.Context, fate txn.Fate, last bool) {
			switch {
			case !fate.MayBeVisible():
			case !evicted.Swap(true) && last && fate == txn.Committed && put.hasEntries() && len(e.Keys) == 1:
				put.replace(ctx, e.Keys[0])
			default:
				w.Cache.EvictNow(ctx, e)
			}
		})
	}()
	if err := call.Run(inner); err != nil {
		return err
	}
	succeeded, hasKey = true, true
	when, unless := true, false
	if call.Conditions != nil {
		when, unless = call.Conditions()
	}
	switch {
	case !when || unless && w.Codec == nil:
		skip, keys = true, nil
	case unless:
		hasKey = false
	case put != nil:
		put.keep(ctx, plan.variants, call.Result)
	}
	return nil
}

// keyFuncs returns what builds the keys afterwards. A body may change an argument that
// is in the key, by filling in an id or by renaming. Then both keys are evicted.
func (w *Writer) keyFuncs(ctx context.Context, plan *plan, in any) (funcs []keyFunc) {
	for _, form := range plan.forms {
		funcs = append(funcs, func() ([]string, error) { return form.Keys(ctx, in) })
		if !w.FlatArgs {
			_ = entry.Guard(func() error { // as with a nil pointer that the body will set
				funcs = append(funcs, form.Freeze(ctx, in))
				return nil
			})
		}
	}
	return funcs
}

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
				e.Lifetime = min(e.Lifetime, p.TTL)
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
	}
	claim := c.space.Replace(key, p.mark)
	defer claim.Release()
	for i, it := range p.items {
		it.key, it.claim, it.ticket = key, claim, ticket
		p.places[i].store(ctx, p.items[i:i+1])
	}
}

// Evict evicts once the context's transaction has committed. keys is nil for all keys.
func (w *Writer) Evict(ctx context.Context, keys func() ([]string, error)) {
	e := driver.Eviction{All: true}
	if keys != nil {
		e = w.eviction(ctx, []keyFunc{keys}, true)
	}
	_, writes := txn.Watch(ctx)
	writes.First(true, func(ctx context.Context, fate txn.Fate, _ bool) {
		if fate.MayBeVisible() && (e.All || len(e.Keys) > 0) {
			w.Cache.EvictNow(ctx, e)
		}
	})
}
