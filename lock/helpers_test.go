package lock_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/lock/internal/fixture"
	"github.com/weft/weft/store/memstore"
)

var errDown, errWork = errors.New("the store is down"), errors.New("the work failed")

// A link is one node's way to the store in memory, and fails on request.
type link struct {
	lock.Store
	down, losesReplies atomic.Bool
	lease              atomic.Int64 // the last that was asked for
	asked              atomic.Int64 // calls of Acquire
	owner              atomic.Pointer[lock.Owner]
}

func (l *link) Acquire(ctx context.Context, name string, owner lock.Owner, ttl time.Duration) (bool, error) {
	l.asked.Add(1)
	if l.down.Load() {
		return false, errDown
	}
	l.lease.Store(int64(ttl))
	l.owner.Store(&owner)
	ok, err := l.Store.Acquire(ctx, name, owner, ttl)
	if l.losesReplies.Load() {
		return false, errDown
	}
	return ok, err
}

func (l *link) Keep(ctx context.Context, name string, owner lock.Owner, ttl time.Duration) (bool, error) {
	if l.down.Load() {
		return false, errDown
	}
	return l.Store.Keep(ctx, name, owner, ttl)
}

type node struct {
	*fixture.Jobs
	*lock.Locker
	t    *testing.T
	app  *weft.App
	link *link

	mu  sync.Mutex
	log strings.Builder
}

func (n *node) Write(line []byte) (int, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.log.Write(line)
}

func (n *node) logged(text string) {
	n.t.Helper()
	n.mu.Lock()
	defer n.mu.Unlock()
	if log := n.log.String(); !strings.Contains(log, text) || text == "" && log != "" {
		n.t.Errorf("the log is %q, want %q", log, text)
	}
}

// twoNodes runs a test in a bubble, with two Apps that share a store.
func twoNodes(t *testing.T, test func(t *testing.T, a, b *node), options ...weft.Option) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		memory := must(weft.New("memory", memstore.Use()))
		defer func() { is(t, memory.Stop(t.Context()), nil) }()
		store := must(lock.Of(memory)).Ledger()
		start := func() *node {
			n := &node{t: t, link: &link{Store: store.(lock.Store)}}
			n.app = must(weft.New("shop", weft.WithLogger(slog.New(slog.NewTextHandler(n, nil))), lock.UseStore(n.link), weft.Options(options...)))
			t.Cleanup(func() { is(t, n.app.Stop(context.Background()), nil) })
			n.Jobs, n.Locker = must(fixture.NewJobs(n.app)), must(lock.Of(n.app))
			is(t, n.app.Start(t.Context()), nil)
			return n
		}
		test(t, start(), start())
	})
}

// tries checks what asking for the lock "job" gives now.
func (n *node) tries(want error) {
	n.t.Helper()
	synctest.Wait()
	ran := false
	is(n.t, n.Briefly(n.t.Context(), func(context.Context) error { ran = true; return nil }), want)
	equal(n.t, ran, want == nil)
}

// holds takes the lock "job" for a time, or until it is cancelled, and returns the call's end.
func (n *node) holds(d time.Duration) <-chan error {
	end := make(chan error, 1)
	go func() {
		end <- n.Run(n.t.Context(), func(ctx context.Context) error {
			select {
			case <-ctx.Done():
			case <-time.After(d):
			}
			return ctx.Err()
		})
	}()
	synctest.Wait()
	return end
}

func nothing(context.Context) error { return nil }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func is(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func says(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
