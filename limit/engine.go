package limit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"hash/maphash"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/breaker"
)

const defaultMaxKeys = 1 << 18

// A Store counts for all nodes. It is for authors of stores, and package
// storetest checks an implementation. It will gain no methods: a new ability
// comes as an optional interface.
type Store interface {
	// Take admits a call unless count were admitted for the key within the last
	// per, atomically and by the store's clock. It may count a call for up to a
	// sixteenth of per longer. It ends within a deadline of its own.
	Take(ctx context.Context, key string, count int, per time.Duration) (Decision, error)
}

// A Charger is a [Store] for calls that cost more than one.
type Charger interface {
	Store
	// Charge is Take for a call that counts as c.Cost, which is from 1 to c.Count. It takes all
	// of that or none. After a refusal, Reset is the time until that much is free.
	Charge(ctx context.Context, key string, c Charge, per time.Duration) (Decision, error)
}

// Bounds limit what an App's limits keep. Zero stands for the default.
type Bounds struct {
	// MaxKeys bounds the counts that are kept in this process. Default: 262,144.
	MaxKeys int
}

// UseStore makes the App's limits count in a store that all nodes share. It is
// for authors of stores; applications call the store's own Use.
func UseStore(store Store, bounds Bounds) weft.Option {
	return weft.StoreFor("limit", func(app *weft.App) error {
		if store == nil {
			return errors.New("limit: the store is nil; pass memstore.Use(), sqlstore.Use(config) or redisstore.Use(url) to weft.New")
		}
		return install(app, store, bounds)
	})
}

// UseMemory is [UseStore] for a store of one process, which needs only the counts in memory.
func UseMemory(bounds Bounds) weft.Option {
	return weft.StoreFor("limit", func(app *weft.App) error { return install(app, nil, bounds) })
}

func install(app *weft.App, store Store, bounds Bounds) error {
	if bounds.MaxKeys < 0 {
		return errors.New("limit: the bound on keys is negative; give a number, or 0 for the default")
	}
	e := &engine{
		seed: maphash.MakeSeed(), epoch: time.Now(), shared: store,
		local: newTable(cmp.Or(bounds.MaxKeys, defaultMaxKeys)),
		health: breaker.Breaker{
			Logger: app.Logger,
			Failed: "weft: the limits' store has failed, so this node enforces them by itself", Recovered: "weft: the limits' store answers again",
		},
	}
	return weft.Provide(app, "", e)
}

// An engine is what all limits of one App have in common.
type engine struct {
	seed   maphash.Seed
	epoch  time.Time
	local  *table
	shared Store // nil in one process
	health breaker.Breaker
}

func engineOf(app *weft.App) (*engine, error) {
	e, ok := weft.Lookup[*engine](app, "")
	if !ok {
		return nil, errors.New("the app has no store for limits; pass memstore.Use(), sqlstore.Use(config) or redisstore.Use(url) to weft.New")
	}
	return e, nil
}

var errNoCharger = errors.New("limit: the app's store cannot count a cost; make it a limit.Charger")

func (e *engine) take(ctx context.Context, l *Limiter, subject []byte, c Charge) (d Decision, err error) {
	now, id, per := time.Since(e.epoch), l.hash+maphash.Bytes(e.seed, subject), l.rule.Per
	if e.shared == nil {
		return e.local.take(id, c, per, now), nil
	}
	// A refusal holds until its retry time, so a flood never reaches the store.
	if wait := e.local.blocked(id, c, now); wait > 0 {
		return Decision{Reset: wait}, nil
	}
	if !e.health.Up() {
		return e.local.take(id, c, per, now), nil
	}
	// The store's own deadline bounds this. A caller's shorter one would hide a hang.
	storeCtx := context.WithoutCancel(ctx)
	if c.Cost == 1 {
		d, err = e.shared.Take(storeCtx, l.sharedKey(subject), c.Count, per)
	} else if charger, ok := e.shared.(Charger); ok {
		d, err = charger.Charge(storeCtx, l.sharedKey(subject), c, per)
	} else {
		return d, errNoCharger
	}
	if !e.health.Note(storeCtx, err) {
		return e.local.take(id, c, per, time.Since(e.epoch)), ctx.Err()
	}
	e.local.note(id, c, per, now, d)
	return d, nil
}

// sharedKey is a digest, as a key may be a token or a telephone number.
func (l *Limiter) sharedKey(subject []byte) string {
	var buf [256]byte
	sum := sha256.Sum256(append(append(buf[:0], l.id...), subject...))
	return string(base64.RawURLEncoding.AppendEncode(buf[:0], sum[:15]))
}
