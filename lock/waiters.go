package lock

import (
	"context"
	"sync"
	"time"
)

// waiters let a release on this node wake one of those who wait for the lock
// here, who would otherwise sleep until their next poll.
type waiters struct {
	mu     sync.Mutex
	byName map[string]*waiting
}

type waiting struct {
	count    int
	released chan struct{}
}

// sleep returns after d, when ctx ends, or when the lock has been released here.
func (w *waiters) sleep(ctx context.Context, name string, d time.Duration) {
	released := w.add(name, 1)
	defer w.add(name, -1)
	select {
	case <-released:
	case <-time.After(d):
	case <-ctx.Done():
	}
}

func (w *waiters) add(name string, n int) <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	those := w.byName[name]
	if those == nil {
		those = &waiting{released: make(chan struct{}, 1)}
		w.byName[name] = those
	}
	if those.count += n; those.count == 0 {
		delete(w.byName, name)
	}
	return those.released
}

func (w *waiters) wake(name string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if those := w.byName[name]; those != nil {
		select {
		case those.released <- struct{}{}:
		default:
		}
	}
}
