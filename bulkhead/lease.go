package bulkhead

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/fleet"
	"github.com/weft/weft/internal/retry"
	"github.com/weft/weft/internal/tasks"
)

const (
	maxLeases = 1000
	// leaseTime is how long the place of a dead node's call stays taken.
	leaseTime  = 15 * time.Second
	renewEvery = leaseTime / 5
	// A value in the store has this much for each lease: its id, and its end in Unix milliseconds.
	leaseSize = 16
)

var errLost = errors.New("bulkhead: the call's place could not be renewed")

// leases are a compartment's value in the store. A node's calls change it in turn, and each
// does the work of all who are waiting, so that they share round trips.
type leases struct {
	seen string // guarded by busy

	mu      sync.Mutex
	busy    bool // a call is asking the store
	pending []*request
}

// A request takes, renews or gives up a lease.
type request struct {
	id    uint64
	wants bool
	has   bool
	err   error
	next  chan bool // true if it is this call's turn to ask, and false if it has its answer
}

func (p *places) ask(ctx context.Context, store fleet.Store, c *compartment, r request) (has bool, _ error) {
	l := &c.leases
	r.next = make(chan bool, 1)
	l.mu.Lock()
	l.pending = append(l.pending, &r)
	if !l.busy {
		l.busy = true
		r.next <- true
	}
	l.mu.Unlock()
	if <-r.next {
		p.askForAll(context.WithoutCancel(ctx), store, c)
	}
	return r.has && r.err == nil, r.err
}

// askForAll answers the requests that are waiting, and passes the turn to the next.
func (p *places) askForAll(ctx context.Context, store fleet.Store, c *compartment) {
	l := &c.leases
	l.mu.Lock()
	batch := l.pending
	l.pending = nil
	l.mu.Unlock()
	err := weft.ErrPanicking
	defer func() {
		for _, r := range batch {
			r.err = err
			r.next <- false
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.busy = len(l.pending) > 0; l.busy {
			l.pending[0].next <- true
		}
	}()
	err = p.apply(ctx, store, c, batch)
}

func (p *places) apply(ctx context.Context, store fleet.Store, c *compartment, batch []*request) error {
	for l, fresh := &c.leases, false; ; fresh = true {
		now, err := p.clock.now(ctx)
		if err != nil {
			return err
		}
		ends := map[uint64]int64{}
		for one := range slices.Chunk([]byte(l.seen[:len(l.seen)/leaseSize*leaseSize]), leaseSize) {
			if end := int64(binary.BigEndian.Uint64(one[8:])); end > now.UnixMilli() {
				ends[binary.BigEndian.Uint64(one)] = end
			}
		}
		for _, r := range batch {
			if !r.wants {
				delete(ends, r.id)
			}
		}
		for _, r := range batch {
			if r.has = r.wants && (ends[r.id] != 0 || len(ends) < p.max); r.has {
				ends[r.id] = now.Add(leaseTime).UnixMilli()
			}
		}
		var next []byte
		for _, id := range slices.Sorted(maps.Keys(ends)) {
			next = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(next, id), uint64(ends[id]))
		}
		if fresh && string(next) == l.seen {
			return nil
		}
		found, err := store.Swap(ctx, fmt.Sprintf("bulkhead1:%q:%s", p.name, c.key), l.seen, string(next), 2*leaseTime)
		if err != nil {
			return err
		}
		if found == l.seen {
			l.seen = string(next)
			return nil
		}
		l.seen = found
	}
}

// lease takes a place in the fleet. The context ends if that cannot be kept.
func (p *places) lease(ctx context.Context, c *compartment, w *wait) (_ context.Context, release func(), _ error) {
	store, id := fleet.Of(p.app), rand.Uint64()
	if store == nil { // the App has nothing in common with any other
		return ctx, func() {}, nil
	}
	var asked time.Time
	take := func(ctx context.Context) error {
		asked = time.Now()
		switch has, err := p.ask(ctx, store, c, request{id: id, wants: true}); {
		case err != nil: // it is unknown how many are running
			return weft.Wrap(weft.Unavailable, "", fmt.Errorf("bulkhead %s: the store has failed (%w), so it counts as full: %w", p.name, err, ErrFull))
		case !has:
			return ErrFull
		}
		return nil
	}
	err := take(ctx)
	if err == ErrFull { //nolint:errorlint // and not one that has a cause
		err = w.until(ctx, func(ctx context.Context) error {
			for pause := (retry.Backoff{First: 5 * time.Millisecond, Max: 100 * time.Millisecond}); pause.Sleep(ctx); {
				if err := take(ctx); err != ErrFull { //nolint:errorlint // as above
					return err
				}
			}
			return ctx.Err()
		})
	}
	if err != nil {
		return nil, nil, err
	}
	leased, cancel := context.WithCancelCause(ctx)
	left := func() time.Duration { return leaseTime - renewEvery/2 - time.Since(asked) }
	expiry := time.AfterFunc(left(), func() { cancel(errLost) })
	renewing, stop := context.WithCancel(context.WithoutCancel(ctx)) // the body may outlast its context
	var renewal sync.WaitGroup
	renewal.Go(func() {
		for tasks.Sleep(renewing, renewEvery) {
			if err := take(renewing); err == nil {
				expiry.Reset(left())
			} else if err == ErrFull { //nolint:errorlint // as above
				cancel(errLost)
			}
		}
	})
	return leased, func() {
		stop()
		renewal.Wait()
		expiry.Stop()
		cancel(nil)
		_, _ = p.ask(ctx, store, c, request{id: id}) // if this fails, the lease expires
	}, nil
}
