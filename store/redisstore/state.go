package redisstore

import (
	"context"
	"time"
)

// state implements fleet.Store.
type state struct{ *operations }

func (s state) Swap(_ context.Context, name, old, next string, ttl time.Duration) (string, error) {
	return s.swap(s.prefix+stateKind+name, old, next, ttl)
}
