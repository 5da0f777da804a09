package audit

import (
	"context"
	"errors"
	"slices"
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

// A writer ships one batch at a time, so an outage of any length costs no more memory.
type writer struct {
	*Trail
	batch   journal.Batch
	records []Record
}

func (w *writer) run(ctx context.Context) {
	for ctx.Err() == nil {
		found, err := w.journal.Next(&w.batch)
		if err != nil {
			w.fail(err)
		}
		switch {
		case found:
			w.ship(ctx)
		case err != nil:
			w.pause(ctx, maxBackoff, w.hurry.next())
		default:
			select {
			case <-w.journal.Ready():
			case <-ctx.Done():
			}
		}
		if hurry := w.hurry.next(); !w.batch.More && w.flushes.Load() == 0 {
			w.pause(ctx, linger, hurry)
		}
	}
}

func (*writer) pause(ctx context.Context, d time.Duration, hurry <-chan struct{}) {
	select {
	case <-time.After(d):
	case <-hurry:
	case <-ctx.Done():
	}
}

func (w *writer) ship(ctx context.Context) {
	for _, damage := range w.batch.Damage {
		w.setDamageAside(damage)
	}
	w.records = slices.Grow(w.records[:0], len(w.batch.Records))
	defer func() { clear(w.records) }()
	for _, payload := range w.batch.Records {
		if r, err := parseRecord(payload); err == nil {
			w.records = append(w.records, r)
		} else {
			w.putAside(asideEntry{Reason: err.Error(), Data: payload})
		}
	}
	if len(w.records) > 0 && !w.land(ctx, w.records) {
		return
	}
	if err := w.journal.Done(&w.batch); err != nil {
		w.log().Error("weft: the audit journal cannot be trimmed", "error", err)
	}
	w.progress.fire()
}

// land writes records until each has landed or is set aside. It reports false if ctx ends first.
func (w *writer) land(ctx context.Context, records []Record) bool {
	backoff := retry.Backoff{First: minBackoff, Max: maxBackoff}
	for {
		hurry := w.hurry.next()
		err := w.write(ctx, records)
		refused := errors.Is(err, ErrRefused)
		switch half := len(records) / 2; {
		case err == nil:
			w.shipped.add(len(records))
			if w.outage.Swap(nil) != nil {
				w.log().Info("weft: audit records are landing again")
			}
			return true
		case ctx.Err() != nil:
			return false
		case refused && half > 0:
			return w.land(ctx, records[:half]) && w.land(ctx, records[half:])
		case refused:
			w.putAside(asideEntry{Reason: err.Error(), Record: &records[0]})
			return true
		}
		w.fail(err)
		_ = w.journal.Check() // moves records from memory to a disk that has recovered
		if w.stopping.Load() {
			backoff.Reset()
		}
		w.pause(ctx, backoff.Next(), hurry)
	}
}

func (w *writer) write(ctx context.Context, records []Record) (err error) {
	w.resolve(ctx, records)
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	weft.Protect(func() error { return w.config.Sink.Write(ctx, records) }, func(e error) { err = e })
	return err
}

func (w *writer) fail(err error) {
	if w.outage.Swap(&err) == nil {
		w.log().Error("weft: audit records are not landing, and wait in the journal", "error", err)
	}
	w.failures.Add(1)
	w.progress.fire()
}
