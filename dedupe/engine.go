package dedupe

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/breaker"
	"github.com/weft/weft/internal/retry"
	"github.com/weft/weft/internal/tasks"
	"github.com/weft/weft/receipt"
)

const (
	warnEvery = 10 * time.Second
	// maxRetries bounds the changes that wait for the store to come back. The record
	// of one that does not fit lasts until its lease ends.
	maxRetries = 10_000
)

// An engine is what all guards of one App have in common.
type engine struct {
	store    Store
	app      *weft.App
	outbox   *receipt.Outbox
	running  sync.Map        // a transactional attempt's record by its key, which spares the database this node's duplicates
	breaker  breaker.Breaker // for transactional attempts
	renewals tasks.Group
	posting  sync.RWMutex // read-locked for each change that is on its way

	retries    retry.Queue
	unrecorded sync.Map // the set of each *change in retries that is a success

	mu     sync.Mutex
	warned time.Time
}

// A change replaces an attempt's running record, or deletes it.
type change struct {
	key, running, next string
	until              time.Time // when next expires
	inDatabase         bool      // a database has next too
}

// isSafeToPost reports whether nothing is lost if this node dies before next is written. Until
// then the running record, which lasts until leased, must send duplicates to a database that has
// next, or refuse them for the whole window as next would.
func (c *change) isSafeToPost(leased time.Time) bool {
	if isDecidedByDatabase(c.running) {
		return c.inDatabase && len(c.next) <= maxPosted
	}
	return onlyRefuses(c.next) && c.until.Before(leased)
}

// apply writes a change to the store. It can be repeated, and never changes another attempt's record.
func (e *engine) apply(ctx context.Context, c *change) error {
	next, ttl := c.next, time.Until(c.until)
	if ttl <= 0 {
		next = ""
	}
	found, err := e.store.Swap(ctx, c.key, c.running, next, ttl)
	if err == nil && found == "" && next != "" { // the lease ran out, or the store lost the record
		_, err = e.store.Swap(ctx, c.key, "", next, ttl)
	}
	return err
}

// post is apply without the wait. If it reports false, it has done nothing.
func (e *engine) post(c *change) bool {
	poster, ok := e.store.(Poster)
	if !ok || !e.posting.TryRLock() {
		return false
	}
	poster.PostSwap(c.key, c.running, c.next, time.Until(c.until), func(found string, err error) {
		defer e.posting.RUnlock()
		if err != nil || found == "" {
			e.retryLater(context.Background(), c, err)
		}
	})
	return true
}

// retryLater queues a change, which is applied in the background once the store answers.
func (e *engine) retryLater(ctx context.Context, c *change, cause error) {
	limit := maxRetries / 2 // each refusal in an outage queues a deletion, and those must leave room for successes
	if c.next != "" && !c.inDatabase {
		limit = maxRetries
		e.unrecorded.Store(c, nil)
	}
	queued := e.retries.Add(c.key, limit, func(ctx context.Context) error {
		err := e.apply(ctx, c)
		if err == nil {
			e.unrecorded.Delete(c)
		}
		return err
	})
	if !queued {
		e.unrecorded.Delete(c)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if cause != nil && time.Since(e.warned) >= warnEvery {
		e.warned = time.Now()
		e.app.Logger().WarnContext(ctx, "weft: the store of duplicates has failed; submissions that need it are refused until it answers", "error", cause)
	}
}

// stop reports successes that were never recorded. The other queued changes are not needed once their leases end.
func (e *engine) stop(ctx context.Context) error {
	e.posting.Lock() // the store's deadline bounds the wait
	defer e.posting.Unlock()
	stopErr, cause := e.renewals.Stop(ctx), e.retries.Stop(ctx)
	for c := range e.unrecorded.Range {
		if cause != nil && time.Until(c.(*change).until) > 0 {
			return errors.Join(stopErr, fmt.Errorf("successful submissions were not recorded, so their duplicates may run: %w", cause))
		}
	}
	return stopErr
}
