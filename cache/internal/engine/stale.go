package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache/internal/entry"
	"github.com/weft/weft/vary"
)

// An entry whose reader has Stale is kept for that much longer, and counts as a miss meanwhile. So
// it is evicted like any other.

func (s *Spec) isStale(e *entry.Entry) bool {
	return s.Stale > 0 && !s.isMissing(&e.Answer) && time.Since(e.Stored) >= e.Lifetime-s.Stale
}

// isOutage reports whether the source has failed a caller who has not hung up.
func isOutage(ctx context.Context, err error) bool {
	_, panicked := errors.AsType[*weft.PanicError](err)
	return weft.IsFault(err) && !panicked && !errors.Is(ctx.Err(), context.Canceled)
}

// answer is run, with what is stored in place of an outage.
func (f *fetch) answer(ctx context.Context, p Place, items []*item) error {
	if p.Stale == 0 {
		return f.run(ctx, p, items)
	}
	err := f.run(ctx, p, append([]*item(nil), items...))
	if err == nil || !isOutage(ctx, err) {
		return err
	}
	ctx = context.WithoutCancel(ctx)   // the source may have used up its time, and the store has a limit of its own
	if p = f.Place(ctx); !p.Cached() { // the load may have shown that results depend on more
		return err
	}
	answers := make([]entry.Answer, len(items))
	for i, e := range p.findAny(ctx, items) {
		if e == nil || !p.fits(e, f.batch != nil) {
			return err
		}
		value, copyErr := p.Codec.Copy(e.Value)
		if answers[i] = e.Answer; copyErr != nil {
			return err
		}
		answers[i].Value = value
	}
	for i, it := range items {
		it.Answer = answers[i]
	}
	vary.OnlyForCaller(ctx) // or a cached method that has called this one would keep it for a whole ttl
	f.cache.staleReads.Add(len(items))
	f.cache.app.Report(ctx, weft.Event{Name: "cache.stale", Of: f.cache.name, Err: err})
	return nil
}

// dropRefused drops the old entries of items that were refused or not found, so that no later outage undoes that.
func (p Place) dropRefused(ctx context.Context, items []*item, refusal error) {
	if p.Stale == 0 {
		return
	}
	items = slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return refusal == nil && !p.isMissing(&it.Answer) })
	if len(items) > 0 {
		p.store(ctx, items)
	}
}

// findAny returns each item's entry, however old, or nil.
func (p Place) findAny(ctx context.Context, items []*item) []*entry.Entry {
	entries, all := make([]*entry.Entry, len(items)), true
	for i, it := range items {
		entries[i] = p.lookup(it.key)
		all = all && entries[i] != nil
	}
	if all || p.cache.store == nil {
		return entries
	}
	asked := time.Now()
	for i, stored := range p.cache.store.Read(ctx, p.refs(items), true) {
		if entries[i] == nil {
			entries[i] = p.decode(ctx, stored, asked)
		}
	}
	return entries
}
