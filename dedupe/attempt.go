package dedupe

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/txn"
)

const (
	// lease is how long the record of a running attempt outlives its node.
	lease      = 15 * time.Second
	renewEvery = lease / 5
)

// An Attempt is a submission that is being run. It blocks its duplicates until
// Succeed or Fail is called; only the first such call counts.
type Attempt struct {
	guard   *Guard
	id      identity
	running string    // its record
	leased  time.Time // until when that lasts, at least

	decided atomic.Bool
	mu      sync.Mutex
	renewal *time.Timer // nil once it has ended
}

// acquire returns the record that is in the way, or "".
func (a *Attempt) acquire(ctx context.Context) (string, error) {
	e := a.guard.engine
	ctx = context.WithoutCancel(ctx) // to leave now would leave it unknown whether the record was made
	// Otherwise a retry would be refused as the duplicate of its own abandoned attempt.
	if err := e.owed.Flush(ctx, a.id.key); err != nil {
		return "", err
	}
	a.leased = time.Now().Add(lease)
	found, err := e.store.Swap(ctx, a.id.key, "", a.running, lease)
	if err != nil && !errors.Is(err, context.DeadlineExceeded) { // a cut connection is quick to try again
		found, err = e.store.Swap(ctx, a.id.key, "", a.running, lease)
	}
	if err != nil {
		e.owe(ctx, &change{key: a.id.key, running: a.running}, err) // only the reply may have been lost
		return "", err
	}
	if found != "" && found != a.running {
		return found, nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.renewal = time.AfterFunc(renewEvery, a.startRenewal)
	return "", nil
}

// startRenewal is a timer's, so that the many attempts that end sooner need no goroutine.
func (a *Attempt) startRenewal() {
	e := a.guard.engine
	e.renewals.Go(context.Background(), func(ctx context.Context) {
		a.mu.Lock() // throughout, or it could bring back a record that end has deleted
		defer a.mu.Unlock()
		if a.renewal != nil {
			_ = e.apply(ctx, &change{a.id.key, a.running, a.running, time.Now().Add(lease)}) // the next renewal tries again
			a.renewal.Reset(renewEvery)
		}
	})
}

// Succeed begins the window in which duplicates get result or, if that is nil, are
// refused. Inside a transaction it waits for the commit, and a rollback makes it
// a failure.
func (a *Attempt) Succeed(ctx context.Context, result []byte) {
	_, writes := txn.Watch(ctx) // even if the transaction has ended, as it may have rolled back
	a.succeed(writes, result)
}

func (a *Attempt) succeed(writes *txn.Writes, result []byte) {
	if a.decided.Swap(true) {
		return
	}
	done := a.id.doneRecord(result)
	writes.Then(true, func(ctx context.Context, fate txn.Fate, last bool) {
		switch {
		case !last:
		case fate == txn.Committed:
			a.end(ctx, done)
		case fate.MayBeVisible(): // a retry could write twice, and the result may be false
			a.end(ctx, a.id.doneRecord(nil))
		default:
			a.end(ctx, "")
		}
	})
}

// Fail lets the submission be made again at once.
func (a *Attempt) Fail(ctx context.Context) {
	if !a.decided.Swap(true) {
		a.end(ctx, "")
	}
}

func (a *Attempt) end(ctx context.Context, next string) {
	a.mu.Lock()
	a.renewal.Stop()
	a.renewal = nil
	a.mu.Unlock()
	e, c := a.guard.engine, &change{a.id.key, a.running, next, time.Now().Add(a.guard.within)}
	// If the running record refuses duplicates for the whole window, as next would, then
	// nothing is lost even if this node dies before next is written.
	if onlyRefuses(next) && c.until.Before(a.leased) && e.post(c) {
		return
	}
	ctx = weft.Detach(ctx)
	if err := e.apply(ctx, c); err != nil {
		e.owe(ctx, c, err)
	}
}
