package storetest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/lock"
)

// Lock checks what every store must do for the locks and marks of one App.
func Lock(t *testing.T, store weft.Option) { t.Helper(); lockTests.run(t, store, oneNode) }

// SharedLock runs the tests of [Lock] with their calls spread over two nodes.
func SharedLock(t *testing.T, store weft.Option) { t.Helper(); lockTests.run(t, store, twoNodes) }

var lockTests = suite{
	"OneOfManyAcquires":         oneAcquires,
	"OnlyTheOwnerKeepsOrFrees":  onlyOwnerKeeps,
	"LateReleaseSparesTheNext":  lateReleaseSpares,
	"AnyNameLocksAndIsDistinct": namesAreDistinct,
	"WaitersTakeTurns":          waitersTakeTurns,
	"AtLeastOutlastsTheWork":    atLeastOutlasts,
	"MarksAreSwappedAtomically": marksSwapped,
	"ClockRuns":                 clockRuns,
}

// lockStores returns the store as the first node and the last have it.
func (f *fleet) lockStores() (a, b lock.Store) {
	f.Helper()
	of := func(app *weft.App) lock.Store {
		locker, err := lock.Of(app)
		if err != nil {
			f.Fatal("the option does not call lock.UseStore")
		}
		return locker.Ledger().(lock.Store)
	}
	return of(f.a), of(f.b)
}

func (f *fleet) lockers() [2]*lock.Locker {
	f.Helper()
	a, errA := lock.Of(f.a)
	b, errB := lock.Of(f.b)
	f.must(errors.Join(errA, errB))
	return [2]*lock.Locker{a, b}
}

// owner returns one of several owners on one host.
func owner(n int) lock.Owner { return lock.Owner{Host: "host", Token: fmt.Sprint("token", n)} }

// answers checks a call of Acquire or Keep, on a name of the test's own.
func (f *fleet) answers(want bool, ask func(context.Context, string, lock.Owner, time.Duration) (bool, error), name string, who int, ttl time.Duration) {
	f.Helper()
	if got, err := ask(f.Context(), f.name+name, owner(who), ttl); got != want || err != nil {
		f.Errorf("owner %d of %.80q for %v: got %t and %v, want %t", who, name, ttl, got, err, want)
	}
}

func oneAcquires(f *fleet) {
	a, b := f.lockStores()
	for range 3 { // the first finds no record
		var winners, winner atomic.Int64
		together(8, func(i int) {
			ok, err := []lock.Store{a, b}[i%2].Acquire(f.Context(), f.name, owner(i), time.Hour)
			equal(f, "error", err, nil)
			if ok {
				winners.Add(1)
				winner.Store(int64(i))
			}
		})
		equal(f, "winners", winners.Load(), 1)
		f.answers(true, a.Keep, "", int(winner.Load()), 0)
	}
}

func onlyOwnerKeeps(f *fleet) {
	a, b := f.lockStores()
	heldBy := func(token string) {
		f.Helper()
		holder, err := b.Holder(f.Context(), f.name)
		if err != nil || (holder == nil) != (token == "") || holder != nil && (holder.Host != "host" || holder.Token != token) {
			f.Errorf("the holder is %+v, with %v; want the token %q", holder, err, token)
		}
	}
	heldBy("")
	f.answers(false, a.Keep, "", 1, 0)
	f.answers(true, a.Acquire, "", 1, time.Hour)
	f.answers(false, b.Keep, "", 2, time.Hour)
	f.answers(false, b.Keep, "", 2, 0)
	heldBy("token1")
	for range 20 { // some in one millisecond, which changes nothing
		f.answers(true, a.Keep, "", 1, time.Hour)
	}
	f.answers(true, a.Keep, "", 1, 0)
	f.answers(false, a.Keep, "", 1, time.Hour)
	heldBy("")
}

func lateReleaseSpares(f *fleet) {
	const lease = 50 * time.Millisecond
	a, b := f.lockStores()
	f.answers(true, a.Acquire, "", 1, lease)
	time.Sleep(lease + clockSlack)
	f.answers(false, a.Keep, "", 1, time.Hour)
	f.answers(true, b.Acquire, "", 2, time.Hour)
	f.answers(false, a.Keep, "", 1, 0)
	f.answers(false, a.Acquire, "", 3, time.Hour)
	f.answers(true, b.Keep, "", 2, 0)
}

func namesAreDistinct(f *fleet) {
	a, b := f.lockStores()
	long := strings.Repeat("x", 400)
	names := []string{
		"k", "K", "{k}", "'; --?", "键", "😀", "😁", "\x00", "\x00\x00", "\xff", "\xfe", "\uFFFD",
		strings.Repeat("键", 64-len(f.name)), strings.Repeat("键", 65-len(f.name)), long + "1" + long, long + "2" + long,
	}
	for i, name := range names {
		f.answers(true, a.Acquire, name, i, time.Hour)
	}
	for i, name := range names {
		f.answers(false, b.Acquire, name, 100, time.Hour)
		f.answers(true, a.Keep, name, i, 0)
		f.answers(true, b.Acquire, name, 100, time.Minute)
	}
}

func waitersTakeTurns(f *fleet) {
	lockers := f.lockers()
	var count atomic.Int64
	together(6, func(i int) {
		for range 3 {
			equal(f, "error", lockers[i%2].Do(f.Context(), lock.Config{Name: f.name, Wait: time.Minute}, func(context.Context) error {
				read := count.Load()
				time.Sleep(time.Millisecond)
				count.Store(read + 1)
				return nil
			}), nil)
		}
	})
	equal(f, "count", count.Load(), 18)
}

func atLeastOutlasts(f *fleet) {
	const atLeast = 300 * time.Millisecond
	lockers, began := f.lockers(), time.Now()
	f.must(lockers[0].Do(f.Context(), lock.Config{Name: f.name, AtLeast: atLeast, AtMost: time.Hour}, lock.Assert))
	f.must(lockers[1].Do(f.Context(), lock.Config{Name: f.name, Wait: time.Minute}, lock.Assert))
	if age := time.Since(began); age < atLeast-clockSlack {
		f.Errorf("the lock was taken again after %v", age)
	}
}

func marksSwapped(f *fleet) {
	a, b := f.lockStores()
	finds := func(store lock.Store, name string, old, next, want int64) {
		f.Helper()
		if got, err := store.SwapMark(f.Context(), name, old, next); got != want || err != nil {
			f.Errorf("swap %.80q from %d to %d: got %d and %v, want %d", name, old, next, got, err, want)
		}
	}
	for _, name := range []string{"m", "M", "m\x00\xff", strings.Repeat("m", 500)} {
		finds(a, name, 5, 6, 0)
		finds(a, name, 0, math.MaxInt64, 0)
		finds(b, name, 0, 1, math.MaxInt64)
		finds(b, name, math.MaxInt64, math.MaxInt64, math.MaxInt64)
		finds(b, name, math.MaxInt64, 0, math.MaxInt64)
		finds(a, name, 0, -1, 0)
	}
	foreign, _ := f.stranger().lockStores()
	finds(foreign, "m", 0, 0, 0)
	for old := range int64(3) {
		var winners atomic.Int64
		together(8, func(i int) {
			found, err := []lock.Store{a, b}[i%2].SwapMark(f.Context(), "race", old, old+1)
			equal(f, "error", err, nil)
			if found == old {
				winners.Add(1)
			}
		})
		equal(f, "winners", winners.Load(), 1)
	}
}

func clockRuns(f *fleet) {
	const pause = 20 * time.Millisecond
	a, b := f.lockStores()
	first, errA := a.Now(f.Context())
	time.Sleep(pause)
	second, errB := b.Now(f.Context())
	f.must(errors.Join(errA, errB))
	if second.Sub(first) < pause-clockSlack || time.Since(second).Abs() > 10*time.Minute {
		f.Errorf("the store's clock shows %v and then %v, at %v", first, second, time.Now())
	}
}
