package cache

import (
	"context"
	"time"

	"github.com/weft/weft"
)

// maxJoins is how often a caller waits for others' loads before it loads alone.
// The first wait can be in vain because that load showed its result to depend on
// something new; by the second, that is known.
const maxJoins = 2

// A query asks for distinct keys that were not in the cache.
type query[V any] struct {
	keys []string
	// prepare returns the loader. That may outlive the caller, so it must not use
	// the caller's memory.
	prepare func() loader[V]
	// usable reports whether the asker can use another reader's record.
	usable func(*record[V]) bool
	// reload ignores what is stored.
	reload bool
}

// count leaves out a refresh, which is nobody's read.
func (q *query[V]) count(reads *weft.Counter, n int) {
	if !q.reload {
		reads.Add(n)
	}
}

// resolve answers for the keys at the pending positions, from the shared tier,
// from loads that are under way, and from one of its own.
func (t *table[V]) resolve(ctx context.Context, q *query[V], pending []int) ([]answer[V], error) {
	answers := make([]answer[V], len(q.keys))
	for n := 0; len(pending) > 0; n++ {
		if err := ctx.Err(); err != nil {
			return answers, err
		}
		p, ok := t.place(ctx)
		if !ok {
			loaded, err := q.prepare()(ctx, pending)
			scatter(answers, pending, loaded)
			return answers, err
		}
		if n == 0 && !p.local && !q.reload {
			if pending = t.readDirectly(ctx, p, q, pending, answers); len(pending) == 0 {
				break
			}
		}
		r := round[V]{table: t, query: q, place: p, answers: answers}
		var err error
		if pending, err = r.run(ctx, pending, n < maxJoins); err != nil {
			return answers, err
		}
	}
	return answers, nil
}

// readDirectly is the hit of a cache with no local tier. It needs no flight and
// no copy, as what it decodes is the caller's alone. It returns the misses.
func (t *table[V]) readDirectly(ctx context.Context, p place, q *query[V], pending []int, answers []answer[V]) (missed []int) {
	l := t.space.reachable()
	if l == nil {
		return pending
	}
	asked := time.Now()
	items, err := l.Read(ctx, t.space.name, p.refs(q.keys, pending), p.life.refresh > 0)
	if !l.Note(ctx, err) {
		return pending
	}
	var stale []int
	for i, position := range pending {
		r, _ := t.usable(ctx, p, q, items[i], asked)
		if r == nil {
			missed = append(missed, position)
			continue
		}
		q.count(t.space.meters.shared, 1)
		if answers[position] = r.answer; r.due() {
			stale = append(stale, position)
		}
	}
	if len(stale) > 0 {
		t.refresh(ctx, p.life, *q, stale, nil)
	}
	return missed
}

func positionsTo(n int) []int {
	positions := make([]int, n)
	for i := range positions {
		positions[i] = i
	}
	return positions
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
	place   place
	answers []answer[V]

	own    *flight[V]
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
		r.table.launch(ctx, r.own, r.query)
		if err := r.own.wait(ctx); err != nil {
			return nil, err
		}
		scatter(r.answers, r.own.positions, r.own.answers)
		if r.own.err != nil {
			return nil, r.own.err
		}
	}
	for _, s := range r.shares {
		record, err := r.await(ctx, s)
		if err != nil {
			return nil, err
		}
		if record == nil || !r.query.usable(record) || !r.table.trusts(ctx, record) {
			left = append(left, s.position)
			continue
		}
		r.query.count(r.table.space.meters.local, 1) // it has cost neither a request nor a load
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
		key := flightKey{s.local.Claim(r.query.keys[position]), r.place.slot()}
		if mayJoin && r.joinLocked(ctx, position, s.flights[key]) {
			key.claim.Release()
			continue
		}
		if r.own == nil {
			r.own = &flight[V]{place: r.place, partition: r.place.partition, began: time.Now(), waiters: 1, done: make(chan struct{})}
			r.own.watcher.call, r.own.watcher.outer, r.own.watcher.loads = ctx, weft.SharerFrom(ctx), s
		}
		s.flights[key] = seat{r.own, len(r.own.keys)}
		r.own.claims = append(r.own.claims, key.claim)
		r.own.keys, r.own.positions = append(r.own.keys, r.query.keys[position]), append(r.own.positions, position)
	}
}

func (r *round[V]) joinLocked(ctx context.Context, position int, taken seat) bool {
	if f, ok := taken.flight.(*flight[V]); ok && f.acceptsLocked(ctx, r.table.space.engine.local) {
		f.waiters++
		r.shares = append(r.shares, share[V]{position: position, flight: f, index: taken.index})
		return true
	}
	if r.query.reload {
		return false
	}
	record := r.table.lookup(ctx, []byte(r.query.keys[position]), r.place)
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
	if f.partition != r.place.partition {
		if now, ok := r.table.place(ctx); !ok || now.partition != f.partition {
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
