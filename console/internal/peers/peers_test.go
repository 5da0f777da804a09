package peers_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/console/internal/peers"
	"github.com/weft/weft/fleet"
)

// A link is one node's way to the store.
type link struct {
	fleet.Store
	reads, writes atomic.Int64
	down          atomic.Bool
}

func (l *link) Swap(ctx context.Context, name, old, next string, ttl time.Duration) (string, error) {
	if l.down.Load() {
		return "", errors.New("the store is down")
	}
	if old == next {
		l.reads.Add(1)
	} else {
		l.writes.Add(1)
	}
	return l.Store.Swap(ctx, name, old, next, ttl)
}

func join(t *testing.T, store fleet.Store, name string) (*peers.Group, *link) {
	l := &link{Store: store}
	app, err := weft.New("shop", fleet.UseStore(l), weft.WithLogger(slog.New(slog.DiscardHandler)))
	if err != nil {
		t.Fatal(err)
	}
	g := peers.New(app, name, func(_ context.Context, topic string) []byte { return []byte(name + " on " + topic) })
	g.Start()
	t.Cleanup(func() { _ = g.Stop(context.Background()) })
	synctest.Wait()
	return g, l
}

func expect(t *testing.T, g *peers.Group, topic, want string, within time.Duration) {
	t.Helper()
	began, got := time.Now(), ""
	replies, err := g.Ask(t.Context(), topic, func(peers.Node) bool { return true })
	for _, r := range replies {
		got += fmt.Sprintf("[%s: %s]", r.Name, r.Body)
	}
	if err != nil {
		got = err.Error()
	}
	if took := time.Since(began); got != want || took > within {
		t.Errorf("got %q after %v, want %q within %v", got, took, want, within)
	}
}

func TestNodesAnswerEachOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := fleet.Memory()
		a, _ := join(t, store, "a")
		expect(t, a, "x", "", 0)
		b, _ := join(t, store, "b")
		c, _ := join(t, store, "c")
		expect(t, a, "x", "[b: b on x][c: c on x]", 2100*time.Millisecond)
		var asking sync.WaitGroup
		for _, topic := range []string{"x", "x", "y"} {
			asking.Go(func() { expect(t, a, topic, "[b: b on "+topic+"][c: c on "+topic+"]", 400*time.Millisecond) })
			asking.Go(func() { expect(t, b, topic, "[a: a on "+topic+"][c: c on "+topic+"]", 2100*time.Millisecond) })
		}
		asking.Wait()
		if err := c.Stop(t.Context()); err != nil {
			t.Fatal(err)
		}
		expect(t, a, "x", "[b: b on x]", 400*time.Millisecond)
	})
}

func TestAnIdleNodeCostsLittle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := fleet.Memory()
		a, _ := join(t, store, "a")
		_, l := join(t, store, "b")
		expect(t, a, "x", "[b: b on x]", 2100*time.Millisecond)
		time.Sleep(2*time.Minute + time.Millisecond)
		l.reads.Store(0)
		l.writes.Store(0)
		time.Sleep(time.Minute)
		if reads, writes := l.reads.Load(), l.writes.Load(); reads != 30 || writes < 2 || writes > 4 { // a write may meet the other's
			t.Errorf("a minute took %d reads and %d writes", reads, writes)
		}
	})
}

func TestANodeThatIsCutOffIsDroppedAndComesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := fleet.Memory()
		a, _ := join(t, store, "a")
		b, l := join(t, store, "b")
		expect(t, a, "x", "[b: b on x]", 2100*time.Millisecond)
		l.down.Store(true)
		expect(t, a, "x", "[b: ]", 4*time.Second) // and not its earlier answer
		expect(t, a, "x", "[b: ]", 500*time.Millisecond)
		expect(t, b, "x", "the store is down", 0)
		time.Sleep(2*time.Minute + 5*time.Second)
		expect(t, a, "x", "", 0)
		l.down.Store(false)
		time.Sleep(3 * time.Second)
		expect(t, a, "x", "[b: b on x]", 2100*time.Millisecond)
	})
}
