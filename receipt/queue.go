package receipt

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/tasks"
)

const (
	maxQueuedBytes = 32 << 20 // for each kind; the table keeps the rest
	itemOverhead   = 256
	maxBatch       = 1000
	maxBatchBytes  = 8 << 20
	// A batch gathers for linger or, under load, for busyLinger. Each costs its sink a commit.
	linger, busyLinger = 10 * time.Millisecond, 200 * time.Millisecond
	busyBatch          = 16
	deliverTimeout     = time.Minute
	// maxSplits bounds the search for an entry that fails its batch with an ordinary error.
	maxSplits = 12
)

var errSlow = errors.New("delivery does not keep up on this node")

// A queue delivers the items of one kind. It has a goroutine only while it has items.
type queue struct {
	outbox  *Outbox
	deliver Deliverer

	mu      sync.Mutex
	items   []*item
	bytes   int
	running bool
}

// enqueue returns why the item cannot be delivered now, if so.
func (o *Outbox) enqueue(it *item) error {
	o.mu.Lock()
	q := o.queues[it.kind]
	o.mu.Unlock()
	if q == nil {
		return fmt.Errorf("%w: nothing on this node delivers the kind %.64q; set up its concern here too, or pass it to Outbox.Handle", ErrRefused, it.kind)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.bytes >= maxQueuedBytes {
		return errSlow
	}
	if q.running = q.running || o.workers.Go(context.Background(), q.run); !q.running {
		return weft.ErrStopped
	}
	q.items, q.bytes = append(q.items, it), q.bytes+itemOverhead+len(it.data)
	return nil
}

func (q *queue) run(ctx context.Context) {
	for pause := linger; ; {
		q.outbox.pause(ctx, pause)
		batch, more := q.take()
		switch pause = linger; {
		case len(batch) == 0:
			return
		case more:
			pause = 0
		case len(batch) >= busyBatch:
			pause = busyLinger
		}
		splits := 0
		for _, it := range batch {
			if it.row.attempts > 0 {
				splits = maxSplits
			}
		}
		q.send(ctx, batch, &splits)
	}
}

// pause ends early while somebody waits for the delivery.
func (o *Outbox) pause(ctx context.Context, d time.Duration) {
	for d > 0 && o.waiters.Load() == 0 && tasks.Sleep(ctx, min(d, linger)) {
		d -= linger
	}
}

func (q *queue) take() (batch []*item, more bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	n := 0
	for size := 0; n < min(len(q.items), maxBatch) && size < maxBatchBytes; n++ {
		size += len(q.items[n].data)
		q.bytes -= itemOverhead + len(q.items[n].data)
	}
	if batch, q.items = q.items[:n:n], q.items[n:]; len(q.items) == 0 {
		q.items = nil
	}
	q.running = n > 0
	return batch, q.items != nil
}

// send ends each item. A batch that fails is split, so that a bad entry holds up no other.
func (q *queue) send(ctx context.Context, batch []*item, splits *int) {
	entries := make([][]byte, len(batch))
	for i, it := range batch {
		entries[i] = it.data
	}
	err := q.call(ctx, entries)
	split := err != nil && len(batch) > 1
	if split && !errors.Is(err, ErrRefused) {
		*splits--
		split = *splits >= 0 && ctx.Err() == nil && !errors.Is(err, context.DeadlineExceeded)
	}
	if split {
		q.send(ctx, batch[:len(batch)/2], splits)
		q.send(ctx, batch[len(batch)/2:], splits)
		return
	}
	for _, it := range batch {
		it.delivered(err)
	}
}

func (q *queue) call(ctx context.Context, entries [][]byte) (err error) {
	ctx, cancel := context.WithTimeout(ctx, deliverTimeout)
	defer cancel()
	if err = ctx.Err(); err == nil {
		weft.Protect(func() error { return q.deliver(ctx, entries) }, func(e error) { err = e })
	}
	return err
}
