package cache

import (
	"sync/atomic"
	"time"
)

// An answer is what the source said about one key.
type answer[V any] struct {
	value  V
	err    error // the source's way of saying "not found"
	absent bool  // a batch left it out
	unfit  bool  // it must not be stored
}

// A record is an answer that callers share. Its value is handed out only as a copy.
type record[V any] struct {
	answer[V]
	size      int
	role      role                      // of its writer
	content   []byte                    // a handler's, until it is stored
	refreshAt atomic.Pointer[time.Time] // nil if never, or if a refresh is under way
}

func (a *answer[V]) found() bool { return a.err == nil && !a.absent }
