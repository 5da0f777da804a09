package engine

import (
	"context"
	"slices"
	"time"

	"github.com/weft/weft/cache/internal/entry"
	"github.com/weft/weft/cache/internal/local"
	"github.com/weft/weft/cache/internal/remote"
	"github.com/weft/weft/vary"
)

// maxWaits is how often a caller waits for loads whose results are not for it, before
// it loads alone. The first may show that results depend on something new. By the
// second, that is known.
const maxWaits = 2

// An item is one key that a call needs.
type item struct {
	entry.Answer // the caller's own
	key          string
	index        int // among a batch's ids
	waits        int

	entry  *entry.Entry // what others get
	own    local.Flight
	flight *local.Flight // until its end has been seen
	claim  *local.Claim
	ticket string // the store's
}

// A fetch gets the answers for one call: from memory, from the store, from others'
// loads, and last from the body, which runs on the caller's goroutine.
type fetch struct {
	*Reader
	Call
	batch  *batch // nil for a single key
	reload bool   // it is a refresh, which ignores what is stored and waits for nobody
}

func (f *fetch) run(ctx context.Context, p Place, items []*item) error {
	if p.nested {
		f.cache.noteRead(ctx, items)
		if p.Tags != nil {
			defer p.Tags.noteRead(ctx, slices.Clone(items))
		}
	}
	if p.Refresh > 0 {
		ctx = f.contextKeys.record(ctx)
	}
	if !f.reload && !p.missed {
		items = f.serveStored(ctx, p, items)
	}
	for len(items) > 0 {
		own, others := f.join(ctx, p, items)
		// Its own come first, so that it holds no flight while it waits for another.
		if err := f.lead(ctx, p, own); err != nil || f.reload {
			return err
		}
		items = nil
		for _, it := range others {
			if served, err := f.wait(ctx, p, it); err != nil {
				return err
			} else if !served {
				items = append(items, it)
			}
		}
		if len(items) > 0 {
			if p = f.Place(ctx); !p.Cached() { // which may have changed
				return f.runBody(ctx, items)
			}
		}
	}
	return nil
}

// serveStored answers from the nearest tier, and returns the misses. With no tier in
// memory, what is decoded is the caller's alone, so it needs no flight and no copy.
func (f *fetch) serveStored(ctx context.Context, p Place, items []*item) (missed []*item) {
	var due []*item
	find := func(i int) bool { return f.serve(p, items[i], p.lookup(items[i].key)) }
	if !p.inMemory {
		asked, stored := time.Now(), f.cache.store.Read(ctx, p.refs(items), p.Refresh > 0 || p.Stale > 0 || p.isBare())
		find = func(i int) bool {
			if stored == nil {
				return false
			}
			e := p.decode(ctx, stored[i], asked)
			if e == nil || !p.serves(e, f.batch != nil) {
				return false
			}
			f.cache.storeReads.Add(1)
			items[i].Answer, items[i].entry = e.Answer, e
			return true
		}
	}
	missed = items[:0]
	for i, it := range items {
		if !find(i) {
			missed = append(missed, it)
		} else if p.Refresh > 0 && it.entry.BeginRefresh(p.Refresh) {
			due = append(due, it)
		}
	}
	if len(due) > 0 {
		f.refresh(ctx, p, due)
	}
	return missed
}

// serve answers with a copy of an entry, which may be nil, and reports whether it could.
func (f *fetch) serve(p Place, it *item, e *entry.Entry) bool {
	if e == nil || !p.serves(e, f.batch != nil) {
		return false
	}
	result, err := p.Codec.Copy(e.Value)
	if err != nil {
		return false
	}
	it.Answer, it.entry = e.Answer, e
	it.Value = result
	f.cache.localReads.Add(1) // it has cost neither a request nor a load
	return true
}

// join divides the items into those that the caller loads and those that it waits for.
func (f *fetch) join(ctx context.Context, p Place, items []*item) (own, others []*item) {
	var began time.Time
	if f.cache.peers != nil {
		began = time.Now()
	}
	inBatch := len(items) > 1
	own = items[:0]
	for _, it := range items {
		it.own.Began, it.own.InBatch = began, inBatch
		flight, role := f.cache.space.Join(it.key, p.slot(it.key), &it.own, func(other *local.Flight) bool {
			return it.waits < maxWaits && f.mayWait(ctx, other)
		})
		it.flight, it.claim = flight, flight.Claim
		switch {
		case role == local.Wait:
			others = append(others, it)
		case role == local.Recheck && !f.reload && f.serve(p, it, p.lookup(it.key)):
			it.end(local.Result{Entry: it.entry})
		default:
			own = append(own, it)
		}
	}
	return own, others
}

// mayWait avoids the waits that are known to be wrong. A time limit ends the rest.
func (f *fetch) mayWait(ctx context.Context, other *local.Flight) bool {
	switch watcher := other.Watcher.Load(); {
	case watcher != nil && watcher.Encloses(ctx): // as when a batch's body calls the method for one id
		return false
	case other.Needs(ctx):
		return false
	case other.InBatch && vary.Watched(ctx): // two batches may each need a key of the other
		return false
	default: // or else another node may have evicted the key unheard
		return f.cache.local.Trusted() || time.Since(other.Began) <= remote.StaleBound/2
	}
}

// wait reports whether another's load has answered the item.
func (f *fetch) wait(ctx context.Context, p Place, it *item) (served bool, _ error) {
	result := it.flight.Wait(ctx)
	switch {
	case result == nil || result.Abandoned:
		return false, ctx.Err()
	case result.Watcher != nil && !result.Watcher.Accepts(ctx):
	case result.Err != nil && it.flight.Needs(ctx): // it was refused what this caller has
	case result.Err != nil && result.Reader == f.registration:
		return false, result.Err
	case f.serve(p, it, result.Entry):
		return true, nil
	}
	it.waits++
	return false, nil
}

func (it *item) end(result local.Result) {
	if it.flight != nil {
		it.flight.End(result)
		it.flight = nil
	}
}
