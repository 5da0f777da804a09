// Package batch lets concurrent callers share a store's round trips.
package batch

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
	// A batch ends at either bound, which keeps it to a few milliseconds.
	maxBatch      = 256
	maxBatchBytes = 1 << 20
	maxQueued     = 4096
)

// ErrBacklog is returned for a request that waited too long, and was never sent.
var ErrBacklog = fmt.Errorf("the requests ahead are still waiting for the store: %w", context.DeadlineExceeded)

// A Queue sends the requests that are waiting as one. Nobody waits for a batch to fill.
type Queue[Q, A any] struct {
	size    func(*Q) int
	send    func(context.Context, []*Request[Q, A])
	timeout time.Duration
	epoch   time.Time
	queue   chan *Request[Q, A]
	spare   sync.Pool
	workers tasks.Group

	closing sync.RWMutex
	closed  bool
}

// A Request is one caller's question, and then its answer.
type Request[Q, A any] struct {
	Question Q
	Answer   A
	Err      error

	asked time.Duration // since the epoch
	done  chan struct{}
	then  func(A, error) // in place of done, if nobody waits
}

// New returns a Queue that stops with the App. size is a question's in bytes. send fills in each
// request's answer or error within the timeout, and is called by up to senders goroutines at once.
func New[Q, A any](app *weft.App, senders int, timeout time.Duration, size func(*Q) int, send func(context.Context, []*Request[Q, A])) (*Queue[Q, A], error) {
	b := &Queue[Q, A]{size: size, send: send, timeout: timeout, epoch: time.Now(), queue: make(chan *Request[Q, A], maxQueued)}
	b.spare.New = func() any { return &Request[Q, A]{done: make(chan struct{}, 1)} }
	for range senders {
		b.workers.Go(context.Background(), b.work)
	}
	return b, app.AddHook(context.Background(), weft.Hook{Name: "store", Stop: b.stop})
}

// Ask sends a question with the next batch, and returns its answer. It waits at most one timeout in
// the queue, and then for send.
func (b *Queue[Q, A]) Ask(question Q) (A, error) {
	r := b.enqueue(question, nil)
	<-r.done
	return b.recycle(r)
}

// Post is Ask without the wait. then must not block.
func (b *Queue[Q, A]) Post(question Q, then func(A, error)) { b.enqueue(question, then) }

func (b *Queue[Q, A]) enqueue(question Q, then func(A, error)) *Request[Q, A] {
	r := b.spare.Get().(*Request[Q, A])
	r.Question, r.asked, r.then = question, time.Since(b.epoch), then
	b.closing.RLock()
	defer b.closing.RUnlock()
	if b.closed {
		r.Err = weft.ErrStopped
		b.finish(r)
	} else {
		b.queue <- r
	}
	return r
}

func (b *Queue[Q, A]) finish(r *Request[Q, A]) {
	if then := r.then; then != nil {
		then(b.recycle(r))
	} else {
		r.done <- struct{}{}
	}
}

func (b *Queue[Q, A]) recycle(r *Request[Q, A]) (A, error) {
	answer, err := r.Answer, r.Err
	*r = Request[Q, A]{done: r.done}
	b.spare.Put(r)
	return answer, err
}

func (b *Queue[Q, A]) work(ctx context.Context) {
	batch := make([]*Request[Q, A], 0, maxBatch)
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
func (b *Queue[Q, A]) gather(batch []*Request[Q, A], r *Request[Q, A]) []*Request[Q, A] {
	for stale, bytes := time.Since(b.epoch)-b.timeout, 0; r != nil; {
		if r.asked < stale {
			r.Err = ErrBacklog
			b.finish(r)
		} else if batch, bytes = append(batch, r), bytes+b.size(&r.Question); len(batch) == maxBatch || bytes >= maxBatchBytes {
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

func (b *Queue[Q, A]) stop(ctx context.Context) error {
	b.closing.Lock()
	b.closed = true
	close(b.queue)
	b.closing.Unlock()
	return b.workers.Drain(ctx)
}
