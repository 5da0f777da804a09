package engine

import (
	"context"
	"sync"
	"sync/atomic"
)

// A refresh in the background needs the values of its caller's context, but cannot keep
// that context: some frameworks reuse it for the next request. A context cannot list its
// values either. So a reader notes which keys its loads ask for, and copies those.

const maxContextKeys = 64

type contextKeys struct {
	known sync.Map
	count atomic.Int32
}

func (k *contextKeys) add(key any) {
	if _, known := k.known.Load(key); !known && k.count.Load() <= maxContextKeys {
		k.known.Store(key, nil)
		k.count.Add(1)
	}
}

// record returns a context that notes the keys which it is asked for.
func (k *contextKeys) record(ctx context.Context) context.Context { return recorder{ctx, k} }

type recorder struct {
	context.Context
	keys *contextKeys
}

func (r recorder) Value(key any) any {
	r.keys.add(key)
	return r.Context.Value(key)
}

// snapshot returns a copy of ctx's values, or nil if there are too many keys.
func (k *contextKeys) snapshot(ctx context.Context) *snapshot {
	if k.count.Load() > maxContextKeys {
		return nil
	}
	s := &snapshot{keys: k, values: map[any]any{}}
	for key := range k.known.Range {
		s.values[key] = ctx.Value(key)
	}
	return s
}

type snapshot struct {
	context.Context // cancelled by abort
	abort           context.CancelFunc
	keys            *contextKeys
	values          map[any]any
	incomplete      atomic.Bool
}

// Value cancels the refresh if it lacks the key, so that nothing is stored.
func (s *snapshot) Value(key any) any {
	if own := s.Context.Value(key); own != nil { // package context's own key
		return own
	}
	value, ok := s.values[key]
	if !ok {
		s.keys.add(key)
		s.incomplete.Store(true)
		s.abort()
	}
	return value
}
