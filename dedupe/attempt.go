package dedupe

import (
	"context"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/receipt"
	"github.com/weft/weft/txn"
)

const (
	// lease is how long the record of a running attempt outlives its node.
	lease      = 15 * time.Second
	renewEvery = lease / 5
	// maxPosted bounds a record that is not waited for, and so the memory that those take.
	maxPosted = 4 << 10
)

// An Attempt is a submission that is being run. It blocks its duplicates until
// Succeed or Fail is called; only the first such call counts.
type Attempt struct {
	guard      *Guard
	submission submission
	id         identity
	client     client
	codec      *codec
	key        receipt.Key
	writes     *txn.Writes // nil without Watch

	storing sync.Mutex
	running string      // its record in the store
	leased  time.Time   // until when that lasts, at least
	renewal *time.Timer // nil if it has none there

	mu        sync.Mutex
	unguarded error  // the refusal to return unless a database decides
	result    []byte // of the success, encoded
	record    string // that has the result
	succeeded bool
	decided   bool
	duplicate *duplicate
}

// A duplicate is what a database has answered to an attempt that the store had admitted.
type duplicate struct {
	record *receipt.Record // nil if the first attempt is still running
	result []byte
	err    error
}

// Watch returns the context in which to do the work. With it, the work's transactions claim
// the key, and a failure that has written something blocks the retry.
//
// A transaction that finds the key taken fails, and so does Watch if ctx is in one. The
// attempt must then still be ended. See [Attempt.Duplicate].
func (a *Attempt) Watch(ctx context.Context) (_ context.Context, err error) {
	ctx, a.writes, err = txn.Participate(ctx, a.guard.method, (*participant)(a))
	if a.mu.Lock(); err == nil && !a.guard.transactional {
		err = a.unguarded
	}
	a.mu.Unlock()
	return ctx, err
}

// Duplicate reports whether a transaction of the work has found that it is a duplicate after
// all. If so, it returns what [Guard.Begin] would have.
func (a *Attempt) Duplicate() (is bool, result []byte, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.duplicate == nil {
		return false, nil, nil
	}
	return true, a.duplicate.result, a.duplicate.err
}

// Succeed ends the attempt as a success. For the guard's window, duplicates then get result or, if
// that is nil, are refused.
//
// Inside a transaction it takes effect at the commit. After a rollback, or if a fallback gave the
// result, the attempt counts as a failure.
func (a *Attempt) Succeed(ctx context.Context, result []byte) {
	a.decide(ctx, a.writes == nil || a.writes.Fallback() == nil, result)
}

// Fail ends the attempt as a failure. The submission can be made again at once, unless the work has or
// may have written something under [Attempt.Watch].
func (a *Attempt) Fail(ctx context.Context) { a.decide(ctx, false, nil) }

func (a *Attempt) decide(ctx context.Context, succeeded bool, result []byte) {
	a.mu.Lock()
	again, found := a.decided, a.duplicate
	if a.decided = true; !again {
		if a.succeeded = succeeded && found == nil; a.succeeded {
			a.setResult(result)
		}
	}
	succeeded, record := a.succeeded, a.record
	a.mu.Unlock()
	if again {
		return
	}
	if found != nil {
		a.guard.countDuplicate(ctx, found.err)
	} else {
		a.guard.admitted.Add(1)
	}
	writes := a.writes
	if writes == nil {
		_, writes = txn.Watch(ctx) // even if the transaction has ended, as it may have rolled back
	}
	writes.Promptly(succeeded, func(ctx context.Context, fate txn.Fate, last bool) {
		switch {
		case !last:
		case found != nil && found.record != nil && !onlyRefuses(string(found.record.Data)): // the store had lost it, and it is final
			a.end(ctx, string(found.record.Data), found.record.Left)
		case found != nil || !fate.MayBeVisible():
			a.end(ctx, "", 0)
		case fate == txn.Committed && succeeded:
			a.end(ctx, record, a.guard.within)
		case fate == txn.Unknown && !writes.Lasting() && a.key.Fate() != txn.RolledBack: // the database will know
			a.end(ctx, "", 0)
		default: // a retry could write twice, and the result may be false
			a.end(ctx, a.id.doneRecord(nil), a.guard.within)
		}
	})
}

// end gives the submission its next record, or none.
func (a *Attempt) end(ctx context.Context, next string, ttl time.Duration) {
	g, e := a.guard, a.guard.engine
	var final []byte
	if next != "" {
		final = []byte(next)
	}
	err := a.key.End(ctx, final)
	if err != nil {
		e.app.Logger().WarnContext(ctx, "weft: the database has a submission's key, but not its result", "error", err)
	}
	if g.transactional {
		defer e.running.Delete(a.id.key)
	}
	a.storing.Lock()
	c, renewal := &change{key: a.id.key, running: a.running, next: next, until: time.Now().Add(ttl)}, a.renewal
	a.renewal = nil
	a.storing.Unlock()
	duplicate, _, _ := a.Duplicate()
	// An attempt that the store has not admitted tells it only what no database knows.
	if c.inDatabase = duplicate || err == nil && a.key.Fate() == txn.Committed; renewal == nil && (c.inDatabase || next == "") {
		return
	}
	if renewal != nil {
		renewal.Stop()
	}
	g.shares.add(e.store, a.client, len(next), g.within)
	if c.isSafeToPost(a.leased) && e.post(c) {
		return
	}
	ctx = weft.Detach(ctx)
	if err := e.apply(ctx, c); err != nil {
		e.retryLater(ctx, c, err)
	}
}
