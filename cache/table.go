package cache

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/localcache"
)

// A table is one reader's view of a named cache, with values of type V.
type table[V any] struct {
	space      *space
	life       lifetime
	copier     copier[V]
	variant    derived[localcache.Variant]
	dimensions dimensions
}

// A readerSpec is what every kind of reader says about itself.
type readerSpec struct {
	cache  string
	method weft.Info // zero for a plain Cache
	role   role
	shape  string
	life   lifetime
	shared bool
}

// newTable also fails with keyErr, so that all of a reader's faults are
// reported at once.
func newTable[V any](app *weft.App, spec readerSpec, keyErr error) (*table[V], error) {
	s, spaceErr := openSpace(app, spec.cache)
	copier, typeErr := newCopier[V](spec.shared)
	if err := errors.Join(spaceErr, typeErr, keyErr, spec.life.validate()); err != nil {
		return nil, err
	}
	k, name := kin{spec.shape, reflect.TypeFor[V]()}, spec.method.FullName()
	s.roster.enrol(k, spec.role, name, spec.life)
	t := &table[V]{space: s, life: spec.life, copier: copier}
	t.variant.roster = &s.roster
	t.variant.compute = func() localcache.Variant {
		return s.variant(k, s.roster.owner(k, spec.role, name), spec.method.Instance())
	}
	return t, nil
}

func (s *space) variant(k kin, owner, instance string) localcache.Variant {
	return s.local.Variant(fmt.Sprintf("%q %q %q", k.shape, owner, instance), k.typ)
}

// slot returns where the caller's entries are. It reports false if the caller
// has to pass the cache by: a transaction must see its own writes, and nobody
// else may see them.
func (t *table[V]) slot(ctx context.Context) (localcache.Slot, bool) {
	if weft.InTransaction(ctx) {
		return localcache.Slot{}, false
	}
	partition, err := t.dimensions.partition(ctx)
	return localcache.Slot{Variant: *t.variant.get(), Partition: partition}, err == nil
}

func (t *table[V]) lookup(key []byte, slot localcache.Slot) *record[V] {
	r, _ := t.space.engine.local.Get(key, slot).(*record[V])
	return r
}

// keep makes a record of an answer, or logs why not and returns nil.
func keep[V any](ctx context.Context, s *space, c *copier[V], a *answer[V]) *record[V] {
	r, err := c.keep(a, s.engine.local.MaxValue())
	if err != nil {
		s.warn(ctx, "a result is returned but not cached", err)
		return nil
	}
	return r
}

// store puts r in the slot. If r is not to be kept, it drops what a refresh has
// just found to be out of date.
func store[V any](claim *localcache.Claim, slot localcache.Slot, r *record[V], life lifetime) {
	var ttl time.Duration
	if r != nil && !r.unfit {
		found := r.err == nil && !r.absent && (life.missing == 0 || !isNilPointer(&r.value))
		ttl = life.of(found)
		if found && life.refresh > 0 {
			r.refreshAt.Store(new(time.Now().Add(life.refresh)))
		}
	}
	if ttl == 0 {
		claim.Drop(slot)
		return
	}
	claim.Store(slot, r, r.size, ttl)
}
