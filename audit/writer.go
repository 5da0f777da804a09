package audit

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/journal"
	"github.com/weft/weft/internal/retry"
)

const (
	writers = 2 // so that one prepares a batch while the database takes the other's
	// linger lets a batch gather. Batches are larger, and take more memory, only with a backlog.
	linger       = 10 * time.Millisecond
	writeTimeout = 30 * time.Second
	minBackoff   = 50 * time.Millisecond
	maxBackoff   = 5 * time.Second
)

// runWriter delivers one batch at a time, so an outage of any length costs no more memory.
func (t *Trail) runWriter(ctx context.Context) {
	var batch journal.Batch
	for ctx.Err() == nil {
		found, err := t.journal.Next(&batch)
		if err != nil {
			t.fail(err)
		}
		switch {
		case found:
			t.deliverBatch(ctx, &batch)
		case err != nil:
			pause(ctx, maxBackoff, t.wake.next())
		default:
			select {
			case <-t.journal.Ready():
			case <-ctx.Done():
			}
		}
		if wake := t.wake.next(); !batch.More && t.flushes.Load() == 0 && t.config.Dir != "" {
			pause(ctx, linger, wake)
		}
	}
}

func pause(ctx context.Context, d time.Duration, wake <-chan struct{}) {
	select {
	case <-time.After(d):
	case <-wake:
	case <-ctx.Done():
	}
}

func (t *Trail) deliverBatch(ctx context.Context, batch *journal.Batch) {
	for _, damage := range batch.Damage {
		t.setDamageAside(damage)
	}
	records := make([]Record, 0, len(batch.Records))
	for _, payload := range batch.Records {
		if r, err := parseRecord(payload); err == nil {
			records = append(records, r)
		} else {
			t.putAside(asideEntry{Reason: err.Error(), Data: payload})
		}
	}
	if len(records) > 0 && !t.deliver(ctx, records) {
		return
	}
	if err := t.journal.Done(batch); err != nil {
		t.log().Error("weft: the audit journal cannot be trimmed", "error", err)
	}
	t.progress.fire()
}

// deliver writes records until each is stored or set aside. It reports false if ctx ends first.
func (t *Trail) deliver(ctx context.Context, records []Record) bool {
	backoff := retry.Backoff{First: minBackoff, Max: maxBackoff}
	for {
		wake := t.wake.next()
		err := t.write(ctx, records)
		refused := errors.Is(err, ErrRefused)
		switch half := len(records) / 2; {
		case err == nil:
			t.delivered.add(len(records))
			if t.outage.Swap(nil) != nil {
				t.log().Info("weft: audit records are being stored again")
			}
			return true
		case ctx.Err() != nil:
			return false
		case refused && half > 0:
			return t.deliver(ctx, records[:half]) && t.deliver(ctx, records[half:])
		case refused:
			t.putAside(asideEntry{Reason: err.Error(), Record: &records[0]})
			return true
		}
		t.fail(err)
		_ = t.journal.Check() // moves records from memory to a disk that has recovered
		if t.stopping.Load() {
			backoff.Reset()
		}
		pause(ctx, backoff.Next(), wake)
	}
}

func (t *Trail) write(ctx context.Context, records []Record) (err error) {
	t.resolve(ctx, records)
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	weft.Protect(func() error { return t.config.Sink.Write(ctx, records) }, func(e error) { err = e })
	return err
}

func (t *Trail) fail(err error) {
	if t.outage.Swap(&err) == nil {
		t.log().Error("weft: audit records cannot be stored, and are kept for a retry", "in", cmp.Or(t.config.Dir, "memory"), "error", err)
	}
	t.failures.Add(1)
	t.progress.fire()
}
