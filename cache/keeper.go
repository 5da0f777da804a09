package cache

import (
	"context"
	"fmt"
	"time"

	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/internal/localcache"
)

const notCached = "a result is returned but not cached"

// A keeper stores one reader's or put's answers in both tiers.
type keeper[V any] struct {
	space    *space
	copier   copier[V]
	role     role
	notFound error // the user's own sentinel, or nil
}

// keep makes a record of an answer, or logs why not and returns nil.
func (k *keeper[V]) keep(ctx context.Context, p place, a *answer[V]) *record[V] {
	r, err := k.copier.keep(a, k.space.engine.local.MaxValue())
	if err == nil && p.custom && r.found() && !r.unfit {
		// The handler decides in one process too, so that tests see what a fleet does.
		err = guarded(func() (err error) {
			r.content, err = p.handler.Encode(p.method, &r.value)
			return err
		})
		r.unfit = len(r.content) == 0
	}
	if err != nil {
		k.space.warn(ctx, notCached, err)
		return nil
	}
	r.role = k.role
	return r
}

// A deposit is a record, or the lack of one, and the rights to store it.
type deposit[V any] struct {
	record *record[V]
	claim  *localcache.Claim
	write  driver.Write // has a Ticket if the shared tier gave one
}

// store puts records in the shared tier, and in the local one those that the
// shared tier has accepted. Where there is nothing to keep it drops what a
// refresh has just found to be out of date.
func (k *keeper[V]) store(ctx context.Context, p place, deposits []deposit[V]) {
	now := time.Now()
	writes := make([]driver.Write, len(deposits))
	for i := range deposits {
		writes[i] = k.prepare(ctx, p, &deposits[i], now)
	}
	accepted := make([]bool, len(deposits))
	l := k.space.engine.link
	if l != nil && writes[0].Ticket != "" {
		if good, err := l.Write(ctx, k.space.name, writes); l.Note(ctx, err) {
			accepted = good
		}
	}
	for i, d := range deposits {
		switch {
		case writes[i].TTL == 0:
			d.claim.Drop(p.slot())
		case p.local && (l == nil || accepted[i]):
			d.claim.Store(p.slot(), d.record, d.record.size, now.Add(writes[i].TTL))
		}
	}
}

// prepare returns a deposit's write, whose TTL is zero if nothing is to be kept.
func (k *keeper[V]) prepare(ctx context.Context, p place, d *deposit[V], now time.Time) driver.Write {
	w, r := d.write, d.record
	w.Drop = w.Ref.Plain == "" // what others keep under a handler's key is theirs
	if r == nil || r.unfit {
		return w
	}
	found := r.found() && (p.life.missing == 0 || !isNilPointer(&r.value))
	if w.TTL = p.life.of(found); found && p.life.refresh > 0 {
		r.refreshAt.Store(new(now.Add(p.life.refresh)))
		if p.isPlain() {
			w.TTL = p.life.ttl // such an entry's age is told by what is left of this
		}
	}
	if w.Ticket != "" && w.TTL > 0 {
		data, err := r.encode(p, w.TTL, k.notFound)
		if limit := k.space.engine.link.maxEntry; err == nil && int64(len(data)) > limit {
			err = fmt.Errorf("it takes %d bytes, and the limit is %d", len(data), limit)
		}
		if w.Data = data; err != nil {
			k.space.warn(ctx, notCached, err)
			w.Data, w.TTL = "", 0
		}
	}
	r.content = nil
	return w
}
