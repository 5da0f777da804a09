package engine

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/weft/weft/cache/internal/entry"
	"github.com/weft/weft/key"
)

// ErrKeyLacksIDs refuses the key of a batch.
var ErrKeyLacksIDs = errors.New(`the key must hold the slice of ids, once and as it is; write it as in key="user:{ids}"`)

// Many describes a method from a slice of ids to a map of their values.
type Many struct {
	Key    *key.Form // from [key.Form.Each]
	Field  []int     // the path to the ids in the arguments
	Result reflect.Type
}

func (m *Many) ids(args any) reflect.Value {
	v := reflect.ValueOf(args).Elem()
	for _, i := range m.Field {
		v = v.Field(i)
	}
	return v
}

// A batch is one call of such a method.
type batch struct {
	*Many
	found   reflect.Value // the caller's map
	partial bool          // the body has returned a map with its error
}

// GetMany sets the map that found points to, and runs the body for the ids that it has to.
func (r *Reader) GetMany(ctx context.Context, m *Many, call Call, found any) error {
	ids, result := m.ids(call.Args), reflect.ValueOf(found).Elem()
	b := &batch{Many: m, found: reflect.MakeMapWithSize(m.Result, ids.Len())}
	if ids.Len() == 0 { // which a body would turn into "IN ()"
		result.Set(b.found)
		return nil
	}
	if keyed := m.Key.Slice(ctx, call.Args); keyed.Len() != ids.Len() || keyed.Pointer() != ids.Pointer() {
		return fmt.Errorf("cache: %q: %w", r.cache.name, ErrKeyLacksIDs)
	}
	p := r.Place(ctx)
	keys, err := m.Key.Keys(ctx, call.Args)
	if !p.Cached() || err != nil || r.cache.bypassed.hasAny(keys...) {
		return r.bypass(ctx, err, call, found)
	}

	// Ids that differ, such as one time in two zones, may have one key.
	items, first := make([]item, len(keys)), make(map[string]int, len(keys))
	distinct := make([]*item, 0, len(keys))
	for i, key := range keys {
		if _, again := first[key]; !again {
			first[key], items[i].key, items[i].index = i, key, i
			distinct = append(distinct, &items[i])
		}
	}
	if err = (&fetch{Reader: r, Call: call, batch: b}).answer(ctx, p, distinct); err != nil && !b.partial {
		return err
	}
	for i, key := range keys {
		if it := &items[first[key]]; it.Value != nil && it.Found() {
			b.found.SetMapIndex(ids.Index(i), reflect.ValueOf(it.Value).Elem())
		}
	}
	result.Set(b.found)
	return err
}

// load runs the body with the items' ids. forCaller is false for a refresh.
func (b *batch) load(ctx context.Context, call Call, items []*item, forCaller bool) error {
	all, args := b.ids(call.Args), reflect.New(reflect.TypeOf(call.Args).Elem())
	args.Elem().Set(reflect.ValueOf(call.Args).Elem())
	some := reflect.MakeSlice(all.Type(), len(items), len(items))
	for i, it := range items {
		some.Index(i).Set(all.Index(it.index))
	}
	b.ids(args.Interface()).Set(some)
	result := reflect.New(b.Result).Interface()
	noStore, err := call.run(ctx, args.Interface(), result)

	loaded, answered := reflect.ValueOf(result).Elem(), 0
	for _, it := range items {
		pointer, value := reflect.New(b.Result.Elem()), loaded.MapIndex(all.Index(it.index)) // not some, which the body may have sorted
		it.Answer = entry.Answer{Value: pointer.Interface(), Absent: !value.IsValid()}
		if !it.Absent {
			pointer.Elem().Set(value)
			answered++
		}
	}
	// A database that ignores case answers "ann" with "Ann". The caller gets that as it
	// would with no cache, and "ann" is not taken for absent.
	renamed := answered < loaded.Len()
	spellings := map[string]bool{}
	for id := loaded.MapRange(); answered < len(items) && b.Result.Key().Kind() == reflect.String && id.Next(); {
		spellings[fold(id.Key())] = true
	}
	for _, it := range items {
		it.NoStore = noStore || it.Absent && (renamed || spellings[fold(all.Index(it.index))]) || !it.Absent && it.IsNil()
	}
	if forCaller {
		for id := loaded.MapRange(); renamed && id.Next(); {
			b.found.SetMapIndex(id.Key(), id.Value())
		}
		b.partial = err != nil && !loaded.IsNil()
	}
	return err
}

func fold(id reflect.Value) string { return strings.ToLower(strings.TrimSpace(id.String())) }
