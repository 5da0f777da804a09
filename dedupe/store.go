package dedupe

import (
	"context"
	"errors"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/breaker"
	"github.com/weft/weft/receipt"
)

// A Store keeps the records. It is for authors of stores, and package storetest
// checks an implementation. It will gain no methods: a new ability comes as an
// optional interface, as [Poster] does.
type Store interface {
	// Swap atomically sets the key to next for ttl if its value is old, and
	// returns the value that it found. The empty string stands for no record. It
	// ends within a deadline of its own.
	Swap(ctx context.Context, key, old, next string, ttl time.Duration) (found string, err error)
}

// A Poster is a [Store] that can also swap without being waited for, which saves
// most submissions a round trip.
type Poster interface {
	Store
	// PostSwap begins a Swap, and passes its results to then, which does not block.
	PostSwap(key, old, next string, ttl time.Duration, then func(found string, err error))
}

// A Bounded [Store] can fill up. Before it does, clients that have much in it are refused.
type Bounded interface {
	Store
	// Usage returns the store's size and its bound, in bytes. It must be quick. A capacity of zero is no
	// bound.
	Usage() (used, capacity int64)
}

// A Checker is a [Store] that can be set up so that it drops live records.
type Checker interface {
	Store
	// Check returns an error, with the fix, if the store may drop live records. [weft.App.Start] calls it
	// if a guard relies on the store.
	Check() error
}

// UseStore gives the App's guards their store. Applications call the store's own Use.
func UseStore(store Store) weft.Option {
	return weft.StoreFor("dedupe", func(app *weft.App) error {
		if store == nil {
			return errors.New("dedupe: the store is nil; pass memstore.Use(), sqlstore.Use(config) or redisstore.Use(url) to weft.New")
		}
		e := weft.Ensure(app, "", &engine{store: store, app: app, outbox: receipt.Of(app), breaker: breaker.Breaker{
			Logger: app.Logger,
			Failed: "weft: the store of duplicates has failed, so only transactions that have receipts can run", Recovered: "weft: the store of duplicates answers again",
		}})
		return app.AddHook(context.Background(), weft.Hook{Name: "dedupe", Stop: e.stop})
	})
}
