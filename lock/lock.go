package lock

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/retry"
	"github.com/weft/weft/internal/tasks"
	"github.com/weft/weft/internal/token"
	"github.com/weft/weft/txn"
	"github.com/weft/weft/vary"
)

// A Locker takes locks in an App's store. It is safe for concurrent use.
type Locker struct {
	app      *weft.App
	store    Store
	host     string
	holds    tasks.Group // that are held or being asked for
	waiters  waiters
	declared sync.Map // the set of each Declaration
	releases retry.Queue

	// plainAttempts waits for its first use, as weft.WithMetrics may follow the store.
	plainAttempts func() attempts

	awaitingCommit sync.Map // name to *hold
}

func newLocker(app *weft.App, store Store) *Locker {
	host, err := os.Hostname()
	if err != nil {
		host = "unknown"
	}
	return &Locker{
		app: app, store: store, host: host,
		waiters:       waiters{byName: map[string]*queue{}},
		plainAttempts: sync.OnceValue(func() attempts { return attemptsOf(app, plainSeries) }),
	}
}

// Of returns the App's Locker.
func Of(app *weft.App) (*Locker, error) {
	l, err := lockerOf(app)
	if err != nil {
		return nil, fmt.Errorf("lock: %w", err)
	}
	return l, nil
}

func lockerOf(app *weft.App) (*Locker, error) {
	l, ok := weft.Lookup[*Locker](app, "")
	if !ok {
		return nil, errors.New("the app has no store for locks; pass memstore.Use(), sqlstore.Use(config) or redisstore.Use(url) to weft.New")
	}
	if checker, ok := l.store.(Checker); ok && !app.Running() { // later, as for the console, each acquisition says so
		app.AddCheck("lock's store", checker.Check)
	}
	return l, nil
}

// stop keeps the store open until the holders have finished, and released. When ctx
// ends it cancels them, but releases nothing, as they may still be running.
func (l *Locker) stop(ctx context.Context) error {
	err := l.holds.Drain(ctx)
	_ = l.releases.Stop(ctx) // a lock that is left is freed when its lease ends
	if err != nil {
		return fmt.Errorf("locks are still held, and their holders are cancelled: %w", err)
	}
	return nil
}

// Do calls fn while it holds the lock. It is what //weft:lock does.
func (l *Locker) Do(ctx context.Context, c Config, fn func(context.Context) error) error {
	c, err := l.complete(c)
	if err == nil {
		_, err = l.do(ctx, c, l.plainAttempts(), fn)
	}
	return err
}

// Wrap returns a job for another scheduler, which calls fn unless the lock is
// busy, and logs its failure. That scheduler's ticks are not known here, so give
// c an AtLeast that is longer than the nodes' clocks are apart.
func (l *Locker) Wrap(c Config, fn func(context.Context) error) (func(), error) {
	c, err := l.complete(c)
	if err != nil {
		return nil, err
	}
	return func() {
		if busy, err := l.do(context.Background(), c, l.plainAttempts(), fn); err != nil && !busy {
			l.app.Logger().Error("weft: a locked job failed", "lock", c.Name, "error", err)
		}
	}, nil
}

// Holder returns who has the named lock, or nil.
func (l *Locker) Holder(ctx context.Context, name string) (*Owner, error) {
	holder, err := l.store.Holder(ctx, name)
	if err != nil {
		return nil, unavailable(name, err)
	}
	return holder, nil
}

// do calls fn under the lock. busy is true only if this lock was busy, and not if fn has
// returned an ErrBusy.
func (l *Locker) do(ctx context.Context, c Config, counts attempts, fn func(context.Context) error) (busy bool, err error) {
	outer, _ := ctx.Value(frameKey{}).(*frame)
	h := l.reenter(ctx, outer, c.Name)
	if h == nil {
		switch h, err = l.acquire(ctx, c, counts.lost); {
		case errors.Is(err, ErrBusy):
			counts.busy.Add(1)
			return true, err
		case err != nil:
			counts.failed.Add(1)
			return false, err
		}
		counts.acquired.Add(1)
		ctx, h.writes = txn.Watch(ctx)
		ctx, h.endFresh = vary.Fresh(ctx, "") // the last holder's eviction may not have arrived yet
		defer h.leave(ctx)
	}
	f := &frame{hold: h, outer: outer}
	ctx, f.cancel = context.WithCancelCause(context.WithValue(ctx, frameKey{}, f))
	if !h.enter(f) {
		return false, ErrLost
	}
	defer h.exit(f)
	if err = fn(ctx); err != nil && !h.valid() && !errors.Is(err, ErrLost) {
		err = errors.Join(ErrLost, err)
	}
	return false, err
}

// reenter returns the hold that the call chain, or its transaction, has already.
func (l *Locker) reenter(ctx context.Context, f *frame, name string) *hold {
	for ; f != nil; f = f.outer {
		if f.hold.locker == l && f.hold.name == name && !f.ended.Load() {
			return f.hold
		}
	}
	if found, ok := l.awaitingCommit.Load(name); ok {
		if h := found.(*hold); h.writes.WaitsFor(ctx) {
			return h
		}
	}
	return nil
}

func (l *Locker) acquire(ctx context.Context, c Config, lost *weft.Counter) (*hold, error) {
	began, id := time.Now(), token.New()
	h := &hold{locker: l, lost: lost, name: c.Name, atMost: c.AtMost, owner: Owner{Host: l.host, Token: hex.EncodeToString(id[:]), Since: began}}
	h.abort = h.loseToStop
	var q *queue
	polls := retry.Backoff{First: 2 * time.Millisecond, Max: 100 * time.Millisecond}
	for ctx.Err() == nil {
		ok, err := h.take(ctx, c)
		left := c.Wait - time.Since(began)
		switch {
		case err != nil:
			return nil, err
		case ok:
			return h, nil
		case left <= 0:
			return nil, fmt.Errorf("lock: %q: %w", c.Name, ErrBusy)
		}
		if q == nil {
			var leave func()
			q, leave = l.waiters.join(ctx, c.Name, left)
			defer leave()
		}
		pause := polls.Next()
		q.sleep(ctx, min(pause/2+rand.N(pause), c.Wait-time.Since(began)))
	}
	return nil, ctx.Err()
}
