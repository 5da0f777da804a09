package retry

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft/internal/tasks"
)

// A Queue repeats, in the background, writes that a store has missed. It has a
// goroutine only while it holds some. The zero Queue is ready for use.
type Queue struct {
	workers tasks.Group

	mu      sync.Mutex
	writes  map[string][]*Write // by key, oldest first
	count   int
	running bool
}

// A Write is an attempt at one write. It may be repeated after it has succeeded, and
// may run on several goroutines at once.
type Write func(context.Context) error

// Add queues a write after the others of its key. It reports false, and drops the
// write, if the queue holds limit writes already.
func (q *Queue) Add(key string, limit int, write Write) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.count >= limit {
		return false
	}
	if q.writes == nil {
		q.writes = map[string][]*Write{}
	}
	q.writes[key] = append(q.writes[key], &write)
	q.count++
	if !q.running {
		q.running = q.workers.Go(context.Background(), func(ctx context.Context) {
			pause := Backoff{First: 25 * time.Millisecond, Max: 100 * time.Millisecond}
			for q.flushAll(ctx) != nil && pause.Sleep(ctx) {
				continue
			}
		})
	}
	return true
}

// Flush makes the key's writes now.
func (q *Queue) Flush(ctx context.Context, key string) error {
	for write := q.next(key, nil); write != nil; write = q.next(key, write) {
		if err := (*write)(ctx); err != nil {
			return err
		}
	}
	return nil
}

// next removes a write that was made, and returns the key's next or nil.
func (q *Queue) next(key string, made *Write) *Write {
	q.mu.Lock()
	defer q.mu.Unlock()
	writes := q.writes[key]
	if len(writes) > 0 && writes[0] == made {
		writes = writes[1:]
		q.writes[key] = writes
		q.count--
	}
	if len(writes) == 0 {
		delete(q.writes, key)
		return nil
	}
	return writes[0]
}

// flushAll stops at the first failure, since the store is then most likely down. It
// takes the keys in random order, so one that always fails holds up no other for long.
func (q *Queue) flushAll(ctx context.Context) error {
	for {
		q.mu.Lock()
		keys := slices.Collect(maps.Keys(q.writes))
		q.running = len(keys) > 0
		q.mu.Unlock()
		if len(keys) == 0 {
			return nil
		}
		for _, key := range keys {
			if err := cmp.Or(q.Flush(ctx, key), ctx.Err()); err != nil {
				return err
			}
		}
	}
}

// Stop ends the background work and tries once more. It fails if writes are left.
func (q *Queue) Stop(ctx context.Context) error {
	return errors.Join(q.workers.Stop(ctx), q.flushAll(ctx))
}
