package dedupe

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/txn"
)

var errBypassed = errors.New("it is bypassed for a moment after an error")

// admit returns the record that is in the way, with the identity that can read it. If there
// is none, the attempt may run.
func (a *Attempt) admit(ctx context.Context) (owner *identity, found string, err error) {
	g, e := a.guard, a.guard.engine
	a.running = a.id.runningRecord(g.transactional)
	if g.transactional {
		if other, busy := e.running.LoadOrStore(a.id.key, a.running); busy {
			return &a.id, other.(string), nil
		}
		defer func() {
			if found != "" || err != nil {
				e.running.Delete(a.id.key)
			}
		}()
	}
	err = errBypassed
	if !g.transactional || e.breaker.Up() {
		owner, found, err = a.askStore(ctx)
	}
	if err != nil && !errors.Is(err, ErrTooMany) {
		err = weft.Wrap(weft.Unavailable, "", fmt.Errorf("dedupe: the store of duplicates has failed: %w", err))
	}
	switch {
	case err == nil && g.transactional && isDecidedByDatabase(found): // the database knows whether that attempt still runs
		_, a.unguarded = owner.read(found, a.submission)
		return nil, "", nil
	case err == nil:
		return owner, found, nil
	case g.transactional || a.submission.watched && txn.Active(ctx):
		a.unguarded = err
		return nil, "", nil
	}
	if table := e.outbox.TableFor(ctx); table != nil && !txn.Active(ctx) {
		if record, _ := table.Find(ctx, a.id.key); record != nil { // otherwise the store's error is returned
			return &a.id, string(record.Data), nil
		}
	}
	return nil, "", err
}

func (a *Attempt) askStore(ctx context.Context) (owner *identity, found string, err error) {
	g, e := a.guard, a.guard.engine
	ctx = context.WithoutCancel(ctx) // after a cancellation it would be unknown whether the record was made
	defer func() {
		if g.transactional && !errors.Is(err, ErrTooMany) {
			e.breaker.Note(ctx, err)
		}
	}()
	if old := a.submission; old.oldKey != "" {
		old.Key = old.oldKey
		id, _ := identify(ctx, g.name, old) // it has the same caller
		if found, err = e.store.Swap(ctx, id.key, "", "", 0); err != nil || found != "" {
			return &id, found, err
		}
	}
	if a.client = clientOf(ctx); g.shares.exceeds(e.store, a.client, g.within) {
		if found, err = e.store.Swap(ctx, a.id.key, "", "", 0); err == nil && found == "" {
			err = ErrTooMany
		}
		return &a.id, found, err
	}
	found, err = a.acquire(ctx)
	return &a.id, found, err
}

// acquire returns the record that is in the way, or "".
func (a *Attempt) acquire(ctx context.Context) (string, error) {
	e := a.guard.engine
	// Otherwise a retry would be refused as the duplicate of its own abandoned attempt.
	if err := e.retries.Flush(ctx, a.id.key); err != nil {
		return "", err
	}
	a.leased = time.Now().Add(lease)
	found, err := e.store.Swap(ctx, a.id.key, "", a.running, lease)
	if err != nil && !errors.Is(err, context.DeadlineExceeded) { // a cut connection is quick to try again
		found, err = e.store.Swap(ctx, a.id.key, "", a.running, lease)
	}
	if err != nil {
		if !a.guard.transactional {
			e.retryLater(ctx, &change{key: a.id.key, running: a.running}, err) // only the reply may have been lost
		}
		return "", err
	}
	if found != "" && found != a.running {
		return found, nil
	}
	a.storing.Lock()
	defer a.storing.Unlock()
	a.renewal = time.AfterFunc(renewEvery, a.startRenewal)
	return "", nil
}

// startRenewal renews the lease. A timer calls it, so that the many attempts that end sooner need no
// goroutine.
func (a *Attempt) startRenewal() {
	e := a.guard.engine
	e.renewals.Go(context.Background(), func(ctx context.Context) {
		a.storing.Lock() // throughout, or it could bring back a record that end has deleted
		defer a.storing.Unlock()
		if a.renewal != nil {
			_ = e.apply(ctx, &change{key: a.id.key, running: a.running, next: a.running, until: time.Now().Add(lease)}) // the next renewal tries again
			a.renewal.Reset(renewEvery)
		}
	})
}
