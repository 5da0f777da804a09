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

func (s *single[A, V]) get(ctx context.Context, args A, load weft.Func[A, V]) (V, error) {
	v, stored, err := s.find(ctx, args, load)
	if !stored || s.table.copier.assign {
		return *v, err
	}
	copied, copyErr := s.table.copier.copy(v)
	return copied, cmp.Or(copyErr, err)
}

// find returns a pointer, since each frame that a struct passes through costs
// about as much as looking it up. If stored is true, it points into the cache.
func (s *single[A, V]) find(ctx context.Context, args A, load weft.Func[A, V]) (_ *V, stored bool, err error) {
	t := s.table
	p, ok := t.place(ctx)
	if !ok {
		v, err := load(ctx, args)
		return &v, false, err
	}
	buf, _ := s.buffers.Get().(*[]byte)
	if *buf, err = s.key.Append(ctx, (*buf)[:0], args); err != nil {
		return new(V), false, err
	}
	r := t.lookup(ctx, *buf, p)
	if r == nil || r.absent {
		key := string(*buf)
		s.buffers.Put(buf)
		answers, err := t.resolve(ctx, new(s.query(key, args, load)), []int{0})
		return &answers[0].value, false, cmp.Or(err, answers[0].err)
	}
	if r.due() {
		t.refresh(ctx, p.life, s.query(string(*buf), args, load), []int{0}, []*record[V]{r})
	}
	s.buffers.Put(buf)
	return &r.value, true, r.err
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
