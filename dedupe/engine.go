package dedupe

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/tasks"
)

const (
	retryEvery = 100 * time.Millisecond
	// maxOwed bounds the changes that wait for the store to come back. The record
	// of one that does not fit lasts until its lease ends.
	maxOwed = 10_000
)

// A Store keeps the records. It is for authors of stores, and package storetest
// checks an implementation.
type Store interface {
	// Swap atomically sets the key to next for ttl if its value is old, and
	// returns the value that it found. The empty string stands for no record. It
	// ends within a deadline of its own.
	Swap(ctx context.Context, key, old, next string, ttl time.Duration) (found string, err error)
}

// Use gives the App's guards their store. Applications call the store's own Use.
func Use(store Store) weft.Option {
	return func(app *weft.App) error {
		e := &engine{store: store, logger: app.Logger(), owed: map[string]*change{}}
		if err := weft.Provide(app, "", e); err != nil {
			return err
		}
		return app.AddHook(context.Background(), weft.Hook{Name: "dedupe", Stop: e.stop})
	}
}

// An engine is what all guards of one App have in common.
type engine struct {
	store   Store
	logger  *slog.Logger
	workers tasks.Group

	mu       sync.Mutex
	owed     map[string]*change // by key
	retrying bool
}

func engineOf(app *weft.App) (*engine, error) {
	e, ok := weft.Lookup[*engine](app, "")
	if !ok {
		return nil, errors.New("the app has no store for duplicates; pass memstore.Use() or redisstore.Use(url) to weft.New")
	}
	return e, nil
}

// A change ends an attempt: it replaces the running record, or deletes it.
type change struct {
	key, running, done string
	until              time.Time // when done expires
}

// apply can be repeated.
func (e *engine) apply(ctx context.Context, c *change) error {
	done, ttl := c.done, time.Until(c.until)
	if ttl <= 0 {
		done = ""
	}
	found, err := e.store.Swap(ctx, c.key, c.running, done, ttl)
	if err == nil && found == "" && done != "" { // the lease ran out, but the work was done
		_, err = e.store.Swap(ctx, c.key, "", done, ttl)
	}
	return err
}

// owe leaves a change to the background.
func (e *engine) owe(ctx context.Context, c *change, cause error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	// An earlier change stays, as this attempt cannot have begun before it was made.
	if e.owed[c.key] == nil && len(e.owed) < maxOwed {
		e.owed[c.key] = c
	}
	if !e.retrying {
		e.logger.WarnContext(ctx, "weft: the store of duplicates has failed; submissions are refused until it answers", "error", cause)
		e.retrying = e.workers.Go(context.Background(), e.retry)
	}
}

// settle makes the change that is owed for a key, if there is one. Otherwise a
// caller's retry would be refused as the twin of its own abandoned attempt.
func (e *engine) settle(ctx context.Context, key string) error {
	e.mu.Lock()
	c := e.owed[key]
	e.mu.Unlock()
	if c == nil {
		return nil
	}
	if err := e.apply(ctx, c); err != nil {
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.owed[key] == c {
		delete(e.owed, key)
	}
	return nil
}

func (e *engine) settleAll(ctx context.Context) error {
	for {
		e.mu.Lock()
		keys := slices.Collect(maps.Keys(e.owed))
		e.retrying = len(keys) > 0
		e.mu.Unlock()
		if len(keys) == 0 {
			return nil
		}
		for _, key := range keys {
			if err := e.settle(ctx, key); err != nil {
				return err
			}
		}
	}
}

func (e *engine) retry(ctx context.Context) {
	for e.settleAll(ctx) != nil && tasks.Sleep(ctx, retryEvery) {
		continue
	}
}

func (e *engine) stop(ctx context.Context) error {
	return errors.Join(e.workers.Stop(ctx), e.settleAll(ctx))
}
