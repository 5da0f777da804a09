package cache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/keying"
	"github.com/weft/weft/key"
)

// BatchOptions are the arguments of //weft:cache.batch. Those without a comment
// are as in [Options].
type BatchOptions[A, R any] struct {
	Name string
	// Key is the key of one id. In it the slice of ids stands for each id in
	// turn, so "user:{ids}" shares entries with "user:{id}".
	Key    key.Template[A] `weft:",params"`
	TTL    time.Duration   `weft:",required"`
	When   func(context.Context, A) bool
	Unless func(context.Context, A, R) bool
	// Missing is how long to remember an id that the result leaves out.
	Missing time.Duration
	Refresh time.Duration
	Shared  bool
	NoCopy  bool
	Local   *bool
	Type    string
}

// Batch is //weft:cache.batch, for a method from a slice of ids to a map of
// their values. The method gets only the ids that are not cached, each once.
// Entries are shared with the method for a single id that has the same name, key
// and type of value.
func Batch[A any, K comparable, V any](m *weft.Method[A, map[K]V], o BatchOptions[A, map[K]V]) error {
	idsOf, err := idsParameter[A, K]()
	if err != nil {
		return err
	}
	each, ok := formOf(o.Key).Each(reflect.TypeFor[K]())
	if !ok {
		return errKeyLacksIDs
	}
	t, err := newTable[V](m.App(), readerSpec{
		cache: cmp.Or(o.Name, m.Info().String()), method: m.Info(), role: batchRole,
		shape: each.Shape(), life: lifetime{o.TTL, o.Missing, o.Refresh}, noCopy: o.NoCopy, shared: o.Shared,
		params: paramsOf[A](), keyVaries: true, local: o.Local, handlerType: o.Type,
	}, o.Key.Err())
	if err != nil {
		return err
	}
	b := &batch[A, K, V]{table: t, options: o, each: each, idsOf: idsOf, snapshot: snapshotter[A]()}
	m.Around(Stage, func(next weft.Func[A, map[K]V]) weft.Func[A, map[K]V] {
		return func(ctx context.Context, args A) (map[K]V, error) { return b.get(ctx, args, next) }
	})
	return nil
}

var errKeyLacksIDs = errors.New(`the key must hold the slice of ids, once and as it is; write it as in key="user:{ids}"`)

type batch[A any, K comparable, V any] struct {
	table    *table[V]
	options  BatchOptions[A, map[K]V]
	each     keying.Each[A]
	idsOf    func(*A) *[]K
	snapshot func(A) A
}

func (b *batch[A, K, V]) get(ctx context.Context, args A, next weft.Func[A, map[K]V]) (map[K]V, error) {
	ids, when, unless := *b.idsOf(&args), b.options.When, b.options.Unless
	p, ok := b.table.place(ctx)
	switch {
	case len(ids) == 0: // which a body would turn into "IN ()"
		return map[K]V{}, nil
	case !ok || when != nil && !when(ctx, args):
		return next(ctx, args)
	}
	keyed, keys, err := b.each.Keys(ctx, args)
	if err != nil {
		return nil, err
	}
	if keyed, _ := reflect.TypeAssert[[]K](keyed.Convert(reflect.TypeFor[[]K]())); !slices.Equal(keyed, ids) {
		return nil, fmt.Errorf("cache: %q: %w", b.table.space.name, errKeyLacksIDs)
	}
	*b.idsOf(&args) = nil
	return many[K, V]{b.table, p, func() manyLoader[K, V] {
		args := b.snapshot(args)
		return func(ctx context.Context, ids []K) (map[K]V, bool, error) {
			*b.idsOf(&args) = ids
			found, err := next(ctx, args)
			return found, err == nil && unless != nil && unless(ctx, args, found), err
		}
	}}.get(ctx, ids, keys)
}

// idsParameter finds the one parameter that is a slice of K.
func idsParameter[A any, K comparable]() (func(*A) *[]K, error) {
	var found []reflect.StructField
	if args := reflect.TypeFor[A](); args.Kind() == reflect.Struct {
		for f := range args.Fields() {
			if f.Type.Kind() == reflect.Slice && f.Type.Elem() == reflect.TypeFor[K]() {
				found = append(found, f)
			}
		}
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("the method has %d parameters of type %v; give it exactly one, the ids", len(found), reflect.TypeFor[[]K]())
	}
	index := found[0].Index[0]
	return func(args *A) *[]K {
		return (*[]K)(reflect.ValueOf(args).Elem().Field(index).Addr().UnsafePointer())
	}, nil
}
