package bulkhead_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/bulkhead"
	"github.com/weft/weft/fleet"
	"github.com/weft/weft/wefttest"
)

// A link is one node's way to the store.
type link struct {
	fleet.Store
	cut atomic.Bool
}

func (l *link) Swap(ctx context.Context, name, old, next string, ttl time.Duration) (string, error) {
	if l.cut.Load() {
		return "", errors.New("connection refused")
	}
	return l.Store.Swap(ctx, name, old, next, ttl)
}

func node(t *testing.T, store fleet.Store, wait time.Duration) (*bulkhead.Bulkhead, *link) {
	l := &link{Store: store}
	b, err := bulkhead.New(wefttest.New(t, fleet.UseStore(l)), bulkhead.Config{Name: "export", Max: 1, Wait: wait, Fleet: true})
	if err != nil {
		t.Fatal(err)
	}
	return b, l
}

func TestAPlaceIsKeptWhileItsNodeCanRenewIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, began := fleet.Memory(), time.Now()
		a, link := node(t, store, 0)
		b, _ := node(t, store, time.Hour)
		var ended, entered time.Duration
		var first sync.WaitGroup
		first.Go(func() {
			_ = a.Do(t.Context(), "", func(ctx context.Context) error {
				time.AfterFunc(61*time.Second, func() { link.cut.Store(true) })
				<-ctx.Done()
				ended = time.Since(began)
				return nil
			})
		})
		synctest.Wait()
		err := b.Do(t.Context(), "", func(context.Context) error { entered = time.Since(began); return nil })
		first.Wait()
		if err != nil || ended < time.Minute || entered <= ended || entered > 76*time.Second {
			t.Errorf("got %v; the first was ended at %v, and the second entered at %v", err, ended, entered)
		}
		err = a.Do(t.Context(), "", func(context.Context) error { return nil })
		if public, _ := errors.AsType[*weft.Error](err); !errors.Is(err, bulkhead.ErrFull) || public.Message != "" {
			t.Errorf("without its store, it got %v; want ErrFull, but not that clients are told of too many calls", err)
		}
	})
}

func TestBulkheadsOfOneNameMustAgree(t *testing.T) {
	app := wefttest.New(t)
	for _, c := range []struct {
		max  int
		want string
	}{{0, "max is 0"}, {1, ""}, {1, ""}, {2, "make them agree"}} {
		if _, err := bulkhead.New(app, bulkhead.Config{Name: "a", Max: c.max}); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("with max=%d, got %v, want %q", c.max, err, c.want)
		}
	}
}

func TestACallThatLosesItsPlaceFailsWithAFault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, link := node(t, fleet.Memory(), 0)
		err := b.Do(t.Context(), "", func(ctx context.Context) error {
			link.cut.Store(true)
			<-ctx.Done()
			return ctx.Err()
		})
		if weft.CodeOf(err) != weft.Unavailable {
			t.Errorf("got %v with the code %q, though the caller has not hung up", err, weft.CodeOf(err))
		}
	})
}
