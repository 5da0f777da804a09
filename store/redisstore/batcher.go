package redisstore

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/redis/rueidis"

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

// A batcher sends the requests that are waiting in one round trip, whether they are of
// limits, dedupe or locks. Most of a short script's cost is in starting it, and nobody
// waits for a batch to fill.
type batcher struct {
	send    func(context.Context, []*request)
	timeout time.Duration
	queue   chan *request
	workers tasks.Group

	closing sync.RWMutex
	closed  bool
}

// A request is one key's part in a call. Its script takes the same number of
// arguments for each key, and returns as many replies for each.
type request struct {
	script *script
	key    string
	args   []string

	asked   time.Time
	done    func()
	replies []rueidis.RedisMessage
	err     error
}

func (r *request) size() int {
	bytes := len(r.key)
	for _, arg := range r.args {
		bytes += len(arg)
	}
	return bytes
}

// newBatcher returns a batcher that stops with the App. send fills in each request's
// replies or error, within the timeout.
func newBatcher(app *weft.App, timeout time.Duration, send func(context.Context, []*request)) (*batcher, error) {
	b := &batcher{send: send, timeout: timeout, queue: make(chan *request, maxQueued)}
	for range senders {
		b.workers.Go(context.Background(), b.work)
	}
	return b, app.AddHook(context.Background(), weft.Hook{Name: "redis", Stop: b.stop})
}

// ask waits at most one timeout in the queue, and then for send.
func (b *batcher) ask(r *request) {
	var answered sync.WaitGroup
	answered.Add(1)
	b.post(r, answered.Done)
	answered.Wait()
}

// post is ask without the wait. done must not block.
func (b *batcher) post(r *request, done func()) {
	r.asked, r.done = time.Now(), done
	b.closing.RLock()
	defer b.closing.RUnlock()
	if b.closed {
		r.err = weft.ErrStopped
		done()
	} else {
		b.queue <- r
	}
}

func (b *batcher) work(ctx context.Context) {
	batch := make([]*request, 0, maxBatch)
	for first := range b.queue {
		runtime.Gosched() // the callers of the last batch are about to ask again
		if batch = b.gather(batch[:0], first); len(batch) > 0 {
			b.send(ctx, batch)
		}
		for _, r := range batch {
			r.done()
		}
		clear(batch) // a record may be large
	}
}

// gather fails the requests that have waited too long. Behind a server that
// hangs, the last would otherwise wait a timeout for each batch ahead of it.
func (b *batcher) gather(batch []*request, r *request) []*request {
	for stale, bytes := time.Now().Add(-b.timeout), 0; r != nil; {
		if r.asked.Before(stale) {
			r.err = errBacklog
			r.done()
		} else if batch, bytes = append(batch, r), bytes+r.size(); len(batch) == maxBatch || bytes >= maxBatchBytes {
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

func (b *batcher) stop(ctx context.Context) error {
	b.closing.Lock()
	b.closed = true
	close(b.queue)
	b.closing.Unlock()
	return b.workers.Drain(ctx)
}

// sendBatch makes one call of each script or, in a Cluster, one for each request.
func (s *server) sendBatch(ctx context.Context, batch []*request) {
	var calls []call
	var parts [][]*request // of each call
	room := len(batch)     // for requests, in each call
	if s.isCluster() {
		room = 1
	}
	for _, r := range batch {
		i := slices.IndexFunc(calls, func(c call) bool { return c.script == r.script })
		if i < 0 || room == 1 {
			i, calls = len(calls), append(calls, call{r.script, make([]string, 0, room), make([]string, 0, room*len(r.args))})
			parts = append(parts, make([]*request, 0, room))
		}
		calls[i].keys, calls[i].args = append(calls[i].keys, r.key), append(calls[i].args, r.args...)
		parts[i] = append(parts[i], r)
	}
	results, _ := s.run(ctx, calls...)
	for i, requests := range parts {
		replies, err := results[i].ToArray()
		each := len(replies) / len(requests)
		for n, r := range requests {
			r.replies, r.err = replies[n*each:][:each], err
		}
	}
}
