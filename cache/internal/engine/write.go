package engine

import (
	"context"

	"github.com/weft/weft"
	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/cache/internal/entry"
	"github.com/weft/weft/txn"
	"github.com/weft/weft/vary"
)

// A Write is one call of a writer's method.
type Write struct {
	Run func(context.Context) error
	// KeyInput and Result are pointers, to what Run has set by the time that it returns.
	KeyInput, Result any
	// SetResult puts a result in KeyInput before Run has returned. It is nil for a cache.Cache.
	SetResult func(result any)
	// Conditions evaluates when and unless, after a success. It may be nil.
	Conditions func() (when, unless bool)
}

// Do runs the method. It evicts unless all of the method's writes are known to be rolled
// back, and so also after a failure or a panic.
func (w *Writer) Do(ctx context.Context, call Write) error {
	plan := w.plan.get(w.Cache)
	if plan.err != nil {
		return plan.err
	}
	if w.Cache.writing.Add(1); w.Cache.stopped.Load() && w.Cache.peers != nil { // its eviction would be lost
		w.Cache.writing.Add(-1)
		return weft.ErrStopped
	}
	c := &change{Writer: w, call: ctx, keys: w.keyFuncs(ctx, plan, call.KeyInput), setResult: call.SetResult}
	// The body, and the work that it starts, must not read the entry that is about to go.
	bypassed := w.Cache.name
	if bypassed == tagCache {
		bypassed = "" // all, as any may have the tag
	}
	inner, endFresh := vary.Fresh(c.watch(ctx), bypassed)
	defer endFresh()
	if len(plan.variants) > 0 {
		inner, c.put = w.beginPut(inner)
		defer c.put.watcher.End(ctx)
	}
	succeeded, hasResult, skip := false, false, false
	defer func() { c.end(succeeded, hasResult, skip) }()
	if err := call.Run(inner); err != nil {
		return err
	}
	succeeded, hasResult = true, true
	when, unless := true, false
	if call.Conditions != nil {
		when, unless = call.Conditions()
	}
	switch {
	case !when || unless && w.Codec == nil:
		skip = true
	case unless:
		hasResult = false
	case c.put != nil:
		c.put.keep(ctx, plan.variants, call.Result)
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

// Evict evicts once the context's transaction has committed. keys is nil for all keys.
func (w *Writer) Evict(ctx context.Context, keys func() ([]string, error)) {
	c := &change{Writer: w, eviction: driver.Eviction{All: true}, known: true}
	if keys != nil {
		c.eviction = w.eviction(ctx, []keyFunc{keys}, true)
	}
	w.Cache.writing.Add(1)
	c.watch(ctx)
	c.writes.First(true, func(ctx context.Context, fate txn.Fate, last bool) { c.act(ctx, fate, last, false) })
}
