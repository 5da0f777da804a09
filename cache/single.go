package cache

import (
	"context"
	"database/sql"
	"errors"
	"sync"

	"github.com/weft/weft"
	"github.com/weft/weft/key"
)

// A single reads one value for a call with arguments of type A.
type single[A, V any] struct {
	table    *table[V]
	key      key.Template[A]
	notFound error // the user's own sentinel, or nil
	unless   func(context.Context, A, V) bool
	snapshot func(A) A
	buffers  sync.Pool // of *[]byte, so that a hit allocates no key
}

func newSingle[A, V any](t *table[V], k key.Template[A], notFound error) *single[A, V] {
	return &single[A, V]{
		table: t, key: k, notFound: notFound, snapshot: snapshotter[A](),
		buffers: sync.Pool{New: func() any { return new([]byte) }},
	}
}

func (s *single[A, V]) get(ctx context.Context, args A, load weft.Func[A, V]) (v V, err error) {
	t := s.table
	slot, ok := t.slot(ctx)
	if !ok {
		return load(ctx, args)
	}
	buf, _ := s.buffers.Get().(*[]byte)
	if *buf, err = s.key.Append(ctx, (*buf)[:0], args); err != nil {
		return v, err
	}
	r := t.lookup(*buf, slot)
	if r == nil || r.absent {
		key := string(*buf)
		s.buffers.Put(buf)
		answers, err := t.resolve(ctx, s.query(key, args, load))
		if err == nil {
			err = answers[0].err
		}
		return answers[0].value, err
	}
	if r.due() {
		t.refresh(ctx, s.query(string(*buf), s.snapshot(args), load), []*record[V]{r})
	}
	s.buffers.Put(buf)
	if v, err = t.copier.copy(&r.value); err != nil {
		return v, err
	}
	return v, r.err
}

func (s *single[A, V]) query(key string, args A, load weft.Func[A, V]) query[V] {
	return query[V]{
		keys: []string{key},
		// A batch's "absent" does not say how this method reports it.
		usable: func(r *record[V]) bool { return !r.absent },
		prepare: func([]int) loader[V] {
			args := s.snapshot(args)
			return func(ctx context.Context) ([]answer[V], error) {
				value, err := load(ctx, args)
				a := answer[V]{value: value}
				if s.isNotFound(err) {
					a.err, err = err, nil
				} else if err == nil && s.unless != nil {
					a.unfit = s.unless(ctx, args, value)
				}
				return []answer[V]{a}, err
			}
		},
	}
}

func (s *single[A, V]) isNotFound(err error) bool {
	return err != nil && (weft.CodeOf(err) == weft.NotFound || errors.Is(err, sql.ErrNoRows) || errors.Is(err, s.notFound))
}
