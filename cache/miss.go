package cache

import (
	"context"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/localcache"
)

// maxJoins is how often a caller waits for others' loads before it loads alone.
// The first wait can be in vain because that load showed its result to depend on
// something new; by the second, that is known.
const maxJoins = 2

// A query asks for distinct keys that were not in the cache.
type query[V any] struct {
	keys []string
	// prepare returns the loader for the keys at the given positions. The loader
	// may outlive the caller, so it must not use the caller's memory.
	prepare func(positions []int) loader[V]
	// usable reports whether the asker can use another reader's record.
	usable func(*record[V]) bool
	// reload ignores what is stored.
	reload bool
}

// resolve answers a query from loads that are under way and one of its own.
func (t *table[V]) resolve(ctx context.Context, q query[V]) ([]answer[V], error) {
	answers := make([]answer[V], len(q.keys))
	pending := make([]int, len(q.keys))
	for i := range pending {
		pending[i] = i
	}
	for n := 0; len(pending) > 0; n++ {
		if err := ctx.Err(); err != nil {
			return answers, err
		}
		slot, ok := t.slot(ctx)
		if !ok {
			loaded, err := q.prepare(pending)(ctx)
			scatter(answers, pending, loaded)
			return answers, err
		}
		r := round[V]{table: t, query: &q, slot: slot, answers: answers}
		var err error
		if pending, err = r.run(ctx, pending, n < maxJoins); err != nil {
			return answers, err
		}
	}
	return answers, nil
}

func scatter[V any](answers []answer[V], positions []int, loaded []answer[V]) {
	for i := range loaded {
		answers[positions[i]] = loaded[i]
	}
}

// A round is one attempt at a query's pending keys.
type round[V any] struct {
	table   *table[V]
	query   *query[V]
	slot    localcache.Slot
	answers []answer[V]

	own    *flight[V]
	loads  []int // the positions that own loads
	shares []share[V]
}

// A share is where to get one key from without loading it.
type share[V any] struct {
	position int
	record   *record[V] // stored since the caller looked; or else
	flight   *flight[V]
	index    int
}

// run returns the positions that are still pending.
func (r *round[V]) run(ctx context.Context, pending []int, mayJoin bool) (left []int, err error) {
	r.board(ctx, pending, mayJoin)
	defer r.leave()
	if r.own != nil {
		r.table.launch(ctx, r.own, r.query.prepare(r.loads))
		if err := r.own.wait(ctx); err != nil {
			return nil, err
		}
		scatter(r.answers, r.loads, r.own.answers)
		if r.own.err != nil {
			return nil, r.own.err
		}
	}
	for _, s := range r.shares {
		record, err := r.await(ctx, s)
		if err != nil {
			return nil, err
		}
		if record == nil || !r.query.usable(record) {
			left = append(left, s.position)
			continue
		}
		a := &r.answers[s.position]
		*a = record.answer
		if a.value, err = r.table.copier.copy(&record.value); err != nil {
			return nil, err
		}
	}
	return left, nil
}

// board decides for each key whether to share another's work or to load it.
func (r *round[V]) board(ctx context.Context, pending []int, mayJoin bool) {
	s := r.table.space
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, position := range pending {
		key := flightKey{s.local.Claim(r.query.keys[position]), r.slot}
		if mayJoin && r.joinLocked(ctx, position, s.flights[key]) {
			key.claim.Release()
			continue
		}
		if r.own == nil {
			r.own = &flight[V]{slot: r.slot, began: time.Now(), waiters: 1, done: make(chan struct{})}
			r.own.watcher.outer, r.own.partition = weft.SharerFrom(ctx), r.slot.Partition
		}
		s.flights[key] = seat{r.own, len(r.loads)}
		r.own.claims = append(r.own.claims, key.claim)
		r.loads = append(r.loads, position)
	}
}

func (r *round[V]) joinLocked(ctx context.Context, position int, taken seat) bool {
	if f, ok := taken.flight.(*flight[V]); ok && f.acceptsLocked(ctx) {
		f.waiters++
		r.shares = append(r.shares, share[V]{position: position, flight: f, index: taken.index})
		return true
	}
	if r.query.reload {
		return false
	}
	record := r.table.lookup([]byte(r.query.keys[position]), r.slot)
	if record == nil || !r.query.usable(record) {
		return false
	}
	r.shares = append(r.shares, share[V]{position: position, record: record})
	return true
}

// await returns nil if the flight's result, or its failure, is not for this caller.
func (r *round[V]) await(ctx context.Context, s share[V]) (*record[V], error) {
	f := s.flight
	if f == nil {
		return s.record, nil
	}
	if err := f.wait(ctx); err != nil {
		return nil, err
	}
	if f.private {
		return nil, nil
	}
	if f.partition != r.slot.Partition {
		if now, ok := r.table.slot(ctx); !ok || now.Partition != f.partition {
			return nil, nil
		}
	}
	if f.err != nil {
		return nil, f.err
	}
	return f.records[s.index], nil
}

func (r *round[V]) leave() {
	r.table.space.mu.Lock()
	defer r.table.space.mu.Unlock()
	if r.own != nil {
		r.own.leaveLocked(true)
	}
	for _, s := range r.shares {
		if s.flight != nil {
			s.flight.leaveLocked(false)
		}
	}
}
