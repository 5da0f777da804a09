package lock

import (
	"context"
	"errors"
	"time"

	"github.com/weft/weft"
)

// A Store keeps locks. It is for authors of stores, and package storetest checks
// an implementation. Each method is atomic, goes by the store's clock, ends within
// a deadline of its own, and never joins the context's transaction. It will gain no
// methods: a new ability comes as an optional interface.
type Store interface {
	// Acquire gives the lock to owner for ttl, and reports false if another has it.
	Acquire(ctx context.Context, name string, owner Owner, ttl time.Duration) (bool, error)
	// Keep makes owner's hold end ttl from now, which may be zero. It reports
	// false, and changes nothing, if that hold has ended. If the lock's record was
	// deleted and nobody has taken it since, a store may restore the hold.
	Keep(ctx context.Context, name string, owner Owner, ttl time.Duration) (bool, error)
	// Holder returns who has the lock, or nil.
	Holder(ctx context.Context, name string) (*Owner, error)

	Ledger
}

// A Checker is a [Store] that can be set up so that it drops live locks.
type Checker interface {
	Store
	// Check says so, and how to fix it. [weft.App.Start] calls it if the App uses locks.
	Check() error
}

// A Ledger is the part of a [Store] on which nodes agree who runs a scheduled tick.
type Ledger interface {
	// Now returns the store's time.
	Now(context.Context) (time.Time, error)
	// SwapMark sets a number to next if it is old, and returns the number that it
	// found. One that was never set is 0. Unlike locks, marks are shared only by
	// Apps of one name.
	SwapMark(ctx context.Context, name string, old, next int64) (found int64, err error)
}

// Ledger returns the [Ledger] of the Locker's store, for a scheduler.
func (l *Locker) Ledger() Ledger { return l.store }

// An Owner is one acquisition of a lock. As a lock's holder, it has the fields
// that the store has kept, and always a Host.
type Owner struct {
	Host  string
	Token string // letters and digits, which no other acquisition has
	Since time.Time
}

// UseStore gives the App's locks their store. Applications call the store's own
// option, such as sqlstore.Locks.
func UseStore(store Store) weft.Option {
	return weft.StoreFor("lock", func(app *weft.App) error {
		if store == nil {
			return errors.New("lock: the store is nil; pass memstore.Use(), sqlstore.Use(config) or redisstore.Use(url) to weft.New")
		}
		l := weft.Ensure(app, "", newLocker(app, store))
		return app.AddHook(context.Background(), weft.Hook{Name: "lock", Stop: l.stop})
	})
}
