package cache

import (
	"context"
	"maps"
	"sync"
)

// A manyLoader loads the values of some ids, leaves out those that do not exist,
// and says if the result must not be stored.
type manyLoader[K comparable, V any] func(context.Context, []K) (found map[K]V, unfit bool, err error)

// many is one call for the values of many ids.
type many[K comparable, V any] struct {
	table *table[V]
	place place
	// prepare returns a loader that does not use the caller's memory.
	prepare func() manyLoader[K, V]
}

// get returns the values of the ids, whose keys are in the same order.
func (m many[K, V]) get(ctx context.Context, ids []K, keys []string) (map[K]V, error) {
	t := m.table
	found := make(map[K]V, len(ids))
	var missed, stale request[K, V]
	var due []*record[V]
	for i, id := range ids {
		r := t.lookup(ctx, []byte(keys[i]), m.place)
		if r == nil || !usableInBatch(r) {
			missed.add(id, keys[i])
			continue
		}
		t.space.meters.local.Add(1)
		if r.due() {
			stale.add(id, keys[i])
			due = append(due, r)
		}
		if r.found() {
			var err error
			if found[id], err = t.copier.copy(&r.value); err != nil {
				return nil, err
			}
		}
	}
	if len(due) > 0 {
		t.refresh(ctx, m.place.life, stale.query(m.prepare), positionsTo(len(stale.ids)), due)
	}
	if len(missed.ids) == 0 {
		return found, nil
	}
	answers, err := t.resolve(ctx, new(missed.query(m.prepare)), positionsTo(len(missed.ids)))
	if err != nil {
		return nil, err
	}
	missed.mu.Lock()
	maps.Copy(found, missed.unasked)
	missed.mu.Unlock()
	for i, a := range answers {
		if a.found() {
			found[missed.ids[i]] = a.value
		}
	}
	return found, nil
}

// usableInBatch is false for a nil pointer, which a batch may spell as absence.
func usableInBatch[V any](r *record[V]) bool {
	if r.absent {
		return !r.unfit
	}
	return r.err != nil || !isNilPointer(&r.value)
}

// A request is the distinct ids that have to be loaded.
type request[K comparable, V any] struct {
	ids   []K
	keys  []string
	asked map[K]bool

	mu      sync.Mutex // a refresh may be loading too
	unasked map[K]V    // what the loader returned besides
}

func (q *request[K, V]) add(id K, key string) {
	if q.asked == nil {
		q.asked, q.unasked = map[K]bool{}, map[K]V{}
	}
	if !q.asked[id] {
		q.asked[id] = true
		q.ids, q.keys = append(q.ids, id), append(q.keys, key)
	}
}

func (q *request[K, V]) query(prepare func() manyLoader[K, V]) query[V] {
	return query[V]{keys: q.keys, usable: usableInBatch[V], prepare: func() loader[V] {
		load := prepare()
		return func(ctx context.Context, positions []int) ([]answer[V], error) { return q.load(ctx, positions, load) }
	}}
}

func (q *request[K, V]) load(ctx context.Context, positions []int, load manyLoader[K, V]) ([]answer[V], error) {
	ids := make([]K, len(positions))
	for i, position := range positions {
		ids[i] = q.ids[position]
	}
	found, unfit, err := load(ctx, ids)
	if err != nil {
		return nil, err
	}
	// A database that ignores case answers "ann" with "Ann". The caller gets
	// that as it would with no cache, and "ann" is not taken for absent.
	renamed := false
	q.mu.Lock()
	defer q.mu.Unlock()
	for id, value := range found {
		if !q.asked[id] {
			q.unasked[id], renamed = value, true
		}
	}
	answers := make([]answer[V], len(positions))
	for i, position := range positions {
		value, ok := found[q.ids[position]] // not ids[i], which the body may have sorted
		answers[i] = answer[V]{value: value, absent: !ok, unfit: unfit || !ok && renamed || ok && isNilPointer(&value)}
	}
	return answers, nil
}
