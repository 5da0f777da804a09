package cache

import (
	"context"
	"errors"
	"reflect"

	"github.com/weft/weft"
)

// A table is one reader's view of a named cache, with values of type V.
type table[V any] struct {
	keeper[V]
	binding    derived[binding]
	dimensions dimensions
}

// A readerSpec is what every kind of reader says about itself.
type readerSpec struct {
	cache       string
	method      weft.Info // zero for a plain Cache
	role        role
	params      []reflect.Type
	shape       string
	keyVaries   bool
	life        lifetime
	notFound    error
	noCopy      bool
	shared      bool
	local       *bool
	handlerType string
}

func paramsOf[A any]() (params []reflect.Type) {
	args := reflect.TypeFor[A]()
	if args.Kind() != reflect.Struct {
		return []reflect.Type{args}
	}
	for f := range args.Fields() {
		params = append(params, f.Type)
	}
	return params
}

// newTable also fails with keyErr, so that all of a reader's faults are
// reported at once.
func newTable[V any](app *weft.App, spec readerSpec, keyErr error) (*table[V], error) {
	s, err := openSpace(app, spec.cache)
	k, name := kin{spec.shape, reflect.TypeFor[V]()}, spec.method.FullName()
	var terms *terms
	if err == nil {
		terms, err = newTerms[V](s.engine, spec)
	}
	if err == nil {
		err = s.engine.reservePlain(terms, k, spec.role, name)
	}
	copier, typeErr := newCopier[V](spec.noCopy)
	if err := errors.Join(err, typeErr, keyErr, spec.life.validate()); err != nil {
		return nil, err
	}
	s.roster.enrol(k, spec.role, name, terms)
	t := &table[V]{keeper: keeper[V]{s, copier, spec.role, spec.notFound}}
	t.binding.roster = &s.roster
	t.binding.compute = func() binding {
		return s.bind(k, s.roster.owner(k, spec.role, name), spec.method.Instance(), terms)
	}
	return t, nil
}

// place returns where the caller's entries are. It reports false if the caller
// has to pass the cache by: a transaction must see its own writes, and nobody
// else may see them.
func (t *table[V]) place(ctx context.Context) (place, bool) {
	if weft.InTransaction(ctx) {
		return place{}, false
	}
	partition, err := t.dimensions.partition(ctx)
	return place{t.binding.get(), partition}, err == nil
}

// lookup returns the record in the local tier, or nil.
func (t *table[V]) lookup(ctx context.Context, key []byte, p place) *record[V] {
	if !p.local {
		return nil
	}
	r, _ := t.space.engine.local.Get(key, p.slot()).(*record[V])
	if r == nil || r.role != t.role && !t.trusts(ctx, r) {
		return nil
	}
	return r
}

// trusts reports whether the reader may serve a record. It cannot know whom its
// body would have refused the record of a put or of another kind of reader.
func (t *table[V]) trusts(_ context.Context, r *record[V]) bool {
	return r.role == t.role || t.binding.get().shared
}
