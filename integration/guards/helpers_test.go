package guards

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/store/redisstore"
	"github.com/weft/weft/wefttest"
)

// patience is a timeout that a busy machine does not reach.
const patience = 20 * time.Second

var ann = weft.WithCaller(context.Background(), weft.Caller{Tenant: "acme-tenant", User: "ann-user"})

// A node has a limit of three an hour, and a guard.
type node struct {
	*testing.T
	app     *weft.App
	limiter *limit.Limiter
	guard   *dedupe.Guard
}

func newNode(t *testing.T, url string, timeout time.Duration) node {
	t.Helper()
	app := wefttest.NewOn(t, redisstore.Use(url, redisstore.Timeout(timeout)))
	limiter, limitErr := limit.New(app, limit.Rule{Name: "r", Count: 3, Per: time.Hour, By: limit.User})
	guard, guardErr := dedupe.New(app, dedupe.Config{Name: "g", Within: time.Hour})
	is(t, errors.Join(limitErr, guardErr), nil)
	return node{t, app, limiter, guard}
}

func (n node) allow(key string) error {
	_, err := n.limiter.Allow(ann, key)
	return err
}

func (n node) submit(key string) error {
	return n.guard.Do(ann, dedupe.Submission{Key: key}, func(context.Context) error { return nil })
}

// submitOnceAnswered repeats a submission while the node's timeout refuses it.
func (n node) submitOnceAnswered(key string) (err error) {
	n.Helper()
	eventually(n.T, "Redis answers", func() bool { err = n.submit(key); return !errors.Is(err, weft.Unavailable) })
	return err
}

// admits checks that exactly so many more calls pass.
func (n node) admits(key string, calls int) {
	n.Helper()
	for range calls {
		is(n.T, n.allow(key), nil)
	}
	is(n.T, n.allow(key), limit.ErrExceeded)
}

func is(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func do(t *testing.T, r *servers.Redis, command ...string) string {
	t.Helper()
	reply, err := r.Do(command...)
	is(t, err, nil)
	return reply
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > patience {
			t.Fatalf("it never came true that %s", what)
		}
	}
}
