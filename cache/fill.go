package cache

import (
	"context"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/internal/tasks"
)

// While another node loads, the shared tier is asked again after a pause that
// doubles between these.
const firstPoll, lastPoll = 2 * time.Millisecond, 100 * time.Millisecond

// A fill is a flight's work: it gets each key from the shared tier, or waits
// for the node that is loading it, or loads it. Indexes are the flight's.
type fill[V any] struct {
	*flight[V]
	table *table[V]
	query *query[V]
	load  loader[V]
}

func (f fill[V]) run(ctx context.Context) error {
	s, pending := f.table.space, positionsTo(len(f.keys))
	// The store's own deadline must pass for a hang to be noticed.
	storeCtx := context.WithoutCancel(ctx)
	if l := s.reachable(); l != nil && f.place.local && !f.query.reload {
		asked := time.Now()
		if items, err := l.Read(storeCtx, s.name, f.place.refs(f.keys, pending), true); l.Note(storeCtx, err) {
			pending, _ = f.adopt(ctx, pending, items, asked)
		}
	}
	// A load inside one of this cache's may be waiting for that one's lease.
	impatient := f.watcher.insideLoadOf(s)
	for pause := firstPoll; len(pending) > 0; pause = min(2*pause, lastPoll) {
		l, asked := s.reachable(), time.Now()
		if l == nil {
			return f.loadAndStore(ctx, pending, nil)
		}
		items, err := l.Claim(storeCtx, s.name, f.place.refs(f.keys, pending))
		if !l.Note(storeCtx, err) {
			return f.loadAndStore(ctx, pending, nil)
		}
		pending, items = f.adopt(ctx, pending, items, asked)
		var own, theirs []int
		var tickets []string
		for i, item := range items {
			if item.Leased || impatient || time.Since(f.began) > driver.LeaseTime {
				own, tickets = append(own, pending[i]), append(tickets, item.Ticket)
			} else {
				theirs = append(theirs, pending[i])
			}
		}
		if pending = theirs; len(own) > 0 {
			if err := f.loadAndStore(ctx, own, tickets); err != nil {
				return err
			}
		} else if len(pending) > 0 && !tasks.Sleep(ctx, pause) {
			return ctx.Err()
		}
	}
	return nil
}

// adopt takes what it can use from the shared tier, and returns the rest.
func (f fill[V]) adopt(ctx context.Context, indexes []int, items []driver.Item, asked time.Time) (left []int, leftItems []driver.Item) {
	t := f.table
	var spare []int // leases that came with a usable entry
	var tickets []string
	for i, index := range indexes {
		r, expires := t.usable(ctx, f.place, f.query, items[i], asked)
		var kept *record[V]
		if r != nil && (!f.query.reload || !r.due()) {
			kept, _ = t.copier.keep(&r.answer, t.space.engine.local.MaxValue())
		}
		if kept == nil {
			left, leftItems = append(left, index), append(leftItems, items[i])
			continue
		}
		kept.role = r.role
		if !f.place.custom {
			kept.size += len(items[i].Data) // which its strings keep alive
		}
		kept.refreshAt.Store(r.refreshAt.Load())
		f.answers[index], f.records[index] = r.answer, kept
		f.query.count(t.space.meters.shared, 1)
		if f.place.local {
			f.claims[index].Store(f.place.slot(), kept, kept.size, expires)
		}
		if items[i].Leased {
			spare, tickets = append(spare, index), append(tickets, items[i].Ticket)
		}
	}
	f.release(ctx, spare, tickets)
	return left, leftItems
}

// usable decodes an item. It returns nil unless the query can use it.
func (t *table[V]) usable(ctx context.Context, p place, q *query[V], item driver.Item, asked time.Time) (*record[V], time.Time) {
	if item.Data == "" {
		return nil, asked
	}
	r, expires, err := decode[V](p, item, asked, t.notFound)
	if err != nil {
		t.space.warn(ctx, "an entry cannot be decoded, and counts as a miss", err)
	}
	if err == nil && p.isPlain() {
		r.role = t.role // a handler's key has no room for it
	}
	if err != nil || !q.usable(r) || !t.trusts(ctx, r) {
		return nil, asked
	}
	return r, expires
}

// loadAndStore has no tickets if there is no shared tier to be reached.
func (f fill[V]) loadAndStore(ctx context.Context, indexes []int, tickets []string) error {
	t := f.table
	defer func() { f.release(ctx, indexes, tickets) }()
	positions := make([]int, len(indexes))
	for i, index := range indexes {
		positions[i] = f.positions[index]
	}
	f.query.count(t.space.meters.source, len(indexes))
	answers, loadErr := f.load(weft.WithSharer(ctx, &f.watcher), positions)
	scatter(f.answers, indexes, answers)

	partition, err := t.dimensions.learn(ctx, &f.watcher)
	if f.partition, f.private = partition, err != nil; f.private {
		t.space.warn(ctx, notCached, err)
	}
	if f.private || loadErr != nil {
		return loadErr
	}
	p := place{f.place.binding, partition}
	deposits := make([]deposit[V], len(indexes))
	for i, index := range indexes {
		f.records[index] = t.keep(ctx, p, &answers[i])
		deposits[i] = deposit[V]{record: f.records[index], claim: f.claims[index]}
	}
	if tickets != nil && p.isPlain() == f.place.isPlain() { // or else they are for other keys
		for i, ref := range p.refs(f.keys, indexes) {
			deposits[i].write = driver.Write{Ref: ref, Ticket: tickets[i]}
		}
		tickets = nil
	}
	t.store(context.WithoutCancel(ctx), p, deposits)
	return nil
}

// release hands in tickets unused, so that other nodes stop waiting.
func (f fill[V]) release(ctx context.Context, indexes []int, tickets []string) {
	if len(tickets) == 0 {
		return
	}
	writes := make([]driver.Write, len(indexes))
	for i, ref := range f.place.refs(f.keys, indexes) {
		writes[i] = driver.Write{Ref: ref, Ticket: tickets[i]}
	}
	ctx, s := context.WithoutCancel(ctx), f.table.space
	_, err := s.engine.link.Write(ctx, s.name, writes)
	s.engine.link.Note(ctx, err)
}
