package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/cache/internal/local"
	"github.com/weft/weft/internal/retry"
	"github.com/weft/weft/vary"
)

var errArgsChanged = errors.New("the method changes its arguments, and a hit would not; return that in the result instead")

// lead gets each item from the store, or waits for the node that is loading it, or
// loads it. Whatever happens, it ends their flights and hands in their tickets.
func (f *fetch) lead(ctx context.Context, p Place, items []*item) error {
	if len(items) == 0 {
		return nil
	}
	defer f.release(ctx, p, items)
	store := f.cache.store
	if store == nil {
		return f.load(ctx, p, items)
	}
	began := time.Now()
	if p.inMemory && !f.reload {
		items = f.adopt(ctx, p, items, store.Read(ctx, p.refs(items), true), began)
	}
	pause := retry.Backoff{First: 2 * time.Millisecond, Max: 100 * time.Millisecond}
	for len(items) > 0 {
		asked, stored := time.Now(), store.Claim(ctx, p.refs(items))
		if stored == nil {
			return f.load(ctx, p, items)
		}
		// A load inside another must not wait, as it may be the outer one that has the lease.
		impatient := vary.Watched(ctx) || asked.Sub(began) > driver.LeaseTime
		for i, it := range items {
			if stored[i].Leased || impatient {
				it.ticket = stored[i].Ticket
			}
		}
		items = f.adopt(ctx, p, items, stored, asked)
		own := slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return it.ticket == "" })
		items = slices.DeleteFunc(items, func(it *item) bool { return it.ticket != "" || f.reload })
		if len(own) > 0 {
			if err := f.load(ctx, p, own); err != nil {
				return err
			}
		} else if len(items) > 0 && !pause.Sleep(ctx) {
			return ctx.Err()
		}
	}
	return nil
}

// release ends what is left after an error or a panic, so that others stop waiting.
func (f *fetch) release(ctx context.Context, p Place, items []*item) {
	f.handIn(ctx, p, items)
	for _, it := range items {
		it.end(local.Result{Abandoned: it.flight != nil && ctx.Err() != nil})
	}
}

// handIn returns the items' tickets unused.
func (f *fetch) handIn(ctx context.Context, p Place, items []*item) {
	if !slices.ContainsFunc(items, func(it *item) bool { return it.ticket != "" }) {
		return
	}
	var writes []driver.Write
	for i, ref := range p.refs(items) {
		if it := items[i]; it.ticket != "" {
			writes, it.ticket = append(writes, driver.Write{Ref: ref, Ticket: it.ticket}), ""
		}
	}
	f.cache.store.Write(ctx, writes)
}

// adopt answers what it can from the store's items, which may be nil, and returns the rest.
func (f *fetch) adopt(ctx context.Context, p Place, items []*item, stored []driver.Item, asked time.Time) (left []*item) {
	for i, it := range items {
		if stored == nil {
			return slices.Clone(items)
		}
		e := p.decode(ctx, stored[i], asked)
		if e == nil || !p.serves(e, f.batch != nil) || f.reload && asked.Sub(e.Stored) >= p.Refresh {
			left = append(left, it)
			continue
		}
		kept, err := p.Codec.Keep(e.Answer)
		if it.Answer = e.Answer; err != nil {
			it.end(local.Result{})
			continue
		}
		kept.Size, kept.Stored, kept.Lifetime = kept.Size+e.Size, e.Stored, e.Lifetime
		kept.Holds, kept.Tags, it.entry = e.Holds, e.Tags, kept
		if p.inMemory {
			it.claim.Store(p.slot(it.key), kept)
		}
		f.count(f.cache.storeReads, 1)
		it.end(local.Result{Entry: kept})
	}
	return left
}

// load runs the body for the items, and offers its answers to the callers whom they fit.
func (f *fetch) load(ctx context.Context, p Place, items []*item) error {
	f.count(f.cache.sourceReads, len(items))
	inner, watcher := vary.Watch(ctx)
	defer watcher.End(ctx)
	outer := &outerLoad{cache: f.cache, items: items}
	watcher.Owner = outer
	defer outer.end()
	for _, it := range items {
		it.flight.Watcher.CompareAndSwap(nil, watcher)
	}
	before, _ := f.ArgsType.Digest(f.Args)
	began := p.now()
	err := f.runBody(inner, items)
	watcher.End(ctx)

	result := local.Result{Watcher: watcher, Reader: f.registration}
	switch after, known := f.ArgsType.Digest(f.Args); {
	case !known || after != before:
		// A key that leaves the change out would serve a call whose arguments had it
		// already, to one whose arguments do not.
		if known && f.spec.Key.Given() && f.spec.Kind != Plain {
			f.changesArgs.Store(true)
		}
		f.cache.warnNotCached(ctx, errArgsChanged)
	case ctx.Err() != nil: // even a result may be cut short
		result.Abandoned = true
		if !weft.IsFault(err) && weft.CodeOf(err) != weft.Canceled {
			p.dropRefused(ctx, items, err)
		}
	case err == nil:
		f.store(ctx, p, items, watcher, began)
	case p.Stale > 0 && !weft.IsFault(err):
		p.dropRefused(ctx, items, err)
	case len(items) == 1 && isSourceFault(ctx, err):
		result.Err = err
	}
	for _, it := range items {
		result.Entry = it.entry
		it.end(result)
	}
	return err
}

// isSourceFault reports whether those who wait would meet the same error. Any other is
// the caller's own, as is a panic in a task that the body waited for.
func isSourceFault(ctx context.Context, err error) bool {
	_, panicked := errors.AsType[*weft.PanicError](err)
	_, hasDeadline := ctx.Deadline() // a socket reports it before the context does
	code := weft.CodeOf(err)
	return code.IsFault() && !panicked && (!hasDeadline || code != weft.Timeout)
}

// store stores loaded answers for the group of callers that they belong to.
func (f *fetch) store(ctx context.Context, p Place, items []*item, watcher *vary.Watcher, began moment) {
	group, err := f.tracker.Learn(ctx, watcher)
	if err != nil {
		f.cache.warnNotCached(ctx, err)
		p.dropRefused(ctx, items, nil)
		return
	}
	to := Place{variant: p.variant, group: group}
	if to.isBare() != p.isBare() { // the tickets are for other keys
		f.handIn(ctx, p, items)
	}
	for _, it := range items {
		if it.entry = to.keep(ctx, p.Codec, it.Answer); it.entry != nil && p.Tags != nil && !f.attach(ctx, it, began) {
			it.entry = nil
			vary.OnlyForCaller(ctx)
		}
	}
	to.store(ctx, items)
}

// runBody sets the items' answers.
func (f *fetch) runBody(ctx context.Context, items []*item) (err error) {
	if f.batch != nil {
		return f.batch.load(ctx, f.Call, items, !f.reload)
	}
	it := items[0]
	it.Value = f.spec.Codec.Zero()
	if it.NoStore, err = f.Call.run(ctx, f.Args, it.Value); f.spec.Codec.IsNotFound(err) {
		it.Err, err = err, nil
	}
	return err
}

// count leaves out a refresh, which is nobody's read.
func (f *fetch) count(reads *weft.Counter, n int) {
	if !f.reload {
		reads.Add(n)
	}
}
