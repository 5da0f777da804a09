package cache

import (
	"cmp"
	"context"
	"sync"

	"github.com/weft/weft"
	"github.com/weft/weft/key"
)

// A single reads one value for a call with arguments of type A.
type single[A, V any] struct {
	table    *table[V]
	key      key.Template[A]
	unless   func(context.Context, A, V) bool
	snapshot func(A) A
	buffers  sync.Pool // of *[]byte, so that a hit allocates no key
}

func newSingle[A, V any](t *table[V], k key.Template[A]) *single[A, V] {
	return &single[A, V]{
		table: t, key: k, snapshot: snapshotter[A](),
		buffers: sync.Pool{New: func() any { return new([]byte) }},
	}
}

// find returns a pointer, since each frame that a struct passes through costs
// about as much as looking it up. It may point into the cache.
func (s *single[A, V]) find(ctx context.Context, args A, load weft.Func[A, V]) (_ *V, err error) {
	t := s.table
	p, ok := t.place(ctx)
	if !ok {
		v, err := load(ctx, args)
		return &v, err
	}
	buf, _ := s.buffers.Get().(*[]byte)
	if *buf, err = s.key.Append(ctx, (*buf)[:0], args); err != nil {
		return new(V), err
	}
	r := t.lookup(ctx, *buf, p)
	if r == nil || r.absent {
		key := string(*buf)
		s.buffers.Put(buf)
		answers, err := t.resolve(ctx, new(s.query(key, args, load)), []int{0})
		return &answers[0].value, cmp.Or(err, answers[0].err)
	}
	t.space.meters.local.Add(1)
	if r.due() {
		t.refresh(ctx, p.life, s.query(string(*buf), args, load), []int{0}, []*record[V]{r})
	}
	s.buffers.Put(buf)
	if t.copier.assign {
		return &r.value, r.err
	}
	v, err := t.copier.typ.Clone(&r.value)
	return v.(*V), cmp.Or(err, r.err)
}

func (s *single[A, V]) query(key string, args A, load weft.Func[A, V]) query[V] {
	return query[V]{
		keys: []string{key},
		// A batch's "absent" does not say how this method reports it.
		usable: func(r *record[V]) bool { return !r.absent },
		prepare: func() loader[V] {
			args := s.snapshot(args)
			return func(ctx context.Context, _ []int) ([]answer[V], error) {
				value, err := load(ctx, args)
				a := answer[V]{value: value}
				if isNotFound(err, s.table.notFound) {
					a.err, err = err, nil
				} else if err == nil && s.unless != nil {
					a.unfit = s.unless(ctx, args, value)
				}
				return []answer[V]{a}, err
			}
		},
	}
}
