package receipt

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/weft/weft/internal/retry"
)

// Wait waits until this node has tried to deliver all that it has in memory.
func (o *Outbox) Wait(ctx context.Context) error {
	return o.each(func(t *Table) error { return t.wait(ctx) })
}

func (t *Table) wait(ctx context.Context) error {
	t.outbox.waiters.Add(1)
	defer t.outbox.waiters.Add(-1)
	return poll(ctx, 5*time.Millisecond, func() bool { return t.count(&t.queued) == 0 })
}

// Flush waits until all that any node has committed is delivered or refused. For a node
// that has died, that takes up to five seconds. It is for tests and tools.
//
// It also looks in the given database, which may be nil, so that a tool needs no datasource.
func (o *Outbox) Flush(ctx context.Context, also *sql.DB) error {
	for _, t := range o.all() {
		if t.pool == also {
			also = nil
		}
	}
	err := o.each(func(t *Table) error { return t.flush(ctx) })
	if err != nil || also == nil {
		return err
	}
	t := o.newTable("(sink)", also)
	s := t.attempt(ctx, false)
	if t.setUp.Store(s); s.err != nil {
		return nil //nolint:nilerr // if it is down, its sink says so
	}
	return t.flush(ctx)
}

func (t *Table) flush(ctx context.Context) (err error) {
	horizon := int64(0) // no row that was written before has a later due
	stopped := poll(ctx, 100*time.Millisecond, func() bool {
		var earliest dues
		if err = t.wait(ctx); err == nil {
			earliest, _, err = t.pass(ctx, true)
		}
		horizon = cmp.Or(horizon, t.after(lease))
		return err != nil || earliest[pending] > horizon && earliest[retrying] == math.MaxInt64 && t.count(&t.queued)+t.count(&t.taken) == 0
	})
	if err = cmp.Or(err, stopped); err == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return fmt.Errorf("datasource %q: receipts have not been delivered: %w", t.name, errors.Join(err, t.failure))
}

// poll waits until done reports true, or ctx ends.
func poll(ctx context.Context, longest time.Duration, done func() bool) error {
	for pause := (retry.Backoff{First: time.Millisecond, Max: longest}); !done(); {
		if !pause.Sleep(ctx) {
			return ctx.Err()
		}
	}
	return nil
}
