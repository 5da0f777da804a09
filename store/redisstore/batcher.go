package redisstore

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/tasks"
)

const (
	// A batch ends at either bound, which keeps a script to a few milliseconds.
	maxBatch      = 256
	maxBatchBytes = 1 << 20
	maxQueued     = 4096
	// senders is two, so that Redis works on one batch while the next is gathered.
	senders = 2
)

var errBacklog = fmt.Errorf("the requests ahead are still waiting for Redis: %w", context.DeadlineExceeded)

// A batcher sends the requests that are waiting as one. Most of a short script's
// cost is in starting it, and nobody waits for a batch to fill.
type batcher[Q, A any] struct {
	size    func(*Q) int
	send    func(context.Context, []*request[Q, A])
	timeout time.Duration
	epoch   time.Time
	queue   chan *request[Q, A]
	spare   sync.Pool
	workers tasks.Group

	closing sync.RWMutex
	closed  bool
}

type request[Q, A any] struct {
	question Q
	asked    time.Duration // since the epoch
	answer   A
	err      error
	done     chan struct{}
	then     func(A, error) // in place of done, if nobody waits
}

// newBatcher returns a batcher that stops with the App. size is a question's in
// bytes. send fills in each request's answer or error, within the server's timeout.
func newBatcher[Q, A any](app *weft.App, timeout time.Duration, size func(*Q) int, send func(context.Context, []*request[Q, A])) (*batcher[Q, A], error) {
	b := &batcher[Q, A]{size: size, send: send, timeout: timeout, epoch: time.Now(), queue: make(chan *request[Q, A], maxQueued)}
	b.spare.New = func() any { return &request[Q, A]{done: make(chan struct{}, 1)} }
	for range senders {
		b.workers.Go(context.Background(), b.work)
	}
	return b, app.AddHook(context.Background(), weft.Hook{Name: "redis", Stop: b.stop})
}

// ask waits at most one timeout in the queue, and then for send.
func (b *batcher[Q, A]) ask(question Q) (A, error) {
	r := b.enqueue(question, nil)
	<-r.done
	return b.recycle(r)
}

// post is ask without the wait. then must not block.
func (b *batcher[Q, A]) post(question Q, then func(A, error)) { b.enqueue(question, then) }

func (b *batcher[Q, A]) enqueue(question Q, then func(A, error)) *request[Q, A] {
	r := b.spare.Get().(*request[Q, A])
	r.question, r.asked, r.then = question, time.Since(b.epoch), then
	b.closing.RLock()
	defer b.closing.RUnlock()
	if b.closed {
		r.err = weft.ErrStopped
		b.finish(r)
	} else {
		b.queue <- r
	}
	return r
}

func (b *batcher[Q, A]) finish(r *request[Q, A]) {
	if then := r.then; then != nil {
		then(b.recycle(r))
	} else {
		r.done <- struct{}{}
	}
}

func (b *batcher[Q, A]) recycle(r *request[Q, A]) (A, error) {
	answer, err := r.answer, r.err
	*r = request[Q, A]{done: r.done}
	b.spare.Put(r)
	return answer, err
}

func (b *batcher[Q, A]) work(ctx context.Context) {
	batch := make([]*request[Q, A], 0, maxBatch)
	for first := range b.queue {
		runtime.Gosched() // the callers of the last batch are about to ask again
		if batch = b.gather(batch[:0], first); len(batch) > 0 {
			b.send(ctx, batch)
		}
		for _, r := range batch {
			b.finish(r)
		}
	}
}

// gather fails the requests that have waited too long. Behind a server that
// hangs, the last would otherwise wait a timeout for each batch ahead of it.
func (b *batcher[Q, A]) gather(batch []*request[Q, A], r *request[Q, A]) []*request[Q, A] {
	for stale, bytes := time.Since(b.epoch)-b.timeout, 0; r != nil; {
		if r.asked < stale {
			r.err = errBacklog
			b.finish(r)
		} else if batch, bytes = append(batch, r), bytes+b.size(&r.question); len(batch) == maxBatch || bytes >= maxBatchBytes {
			break
		}
		select {
		case r = <-b.queue: // nil once it is closed
		default:
			r = nil
		}
	}
	return batch
}

func (b *batcher[Q, A]) stop(ctx context.Context) error {
	b.closing.Lock()
	b.closed = true
	close(b.queue)
	b.closing.Unlock()
	return b.workers.Drain(ctx)
}
