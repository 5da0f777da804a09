package cache

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache/internal/engine"
	"github.com/weft/weft/cache/internal/entry"
	"github.com/weft/weft/internal/value"
	"github.com/weft/weft/key"
)

// EvictOptions are the arguments of //weft:cache.evict. Expressions are
// evaluated after the method has returned, and may use its result.
type EvictOptions[A, R any] struct {
	_ struct{} `weft:",repeatable"`
	// Name is the cache's. It is required, unless there is a Tag.
	Name string
	// Tag evicts the entries of all caches that have it in [Options.Tags], and is written in the same way. A
	// tenant's eviction leaves other tenants' entries alone.
	Tag key.Template[weft.Return[A, R]] `weft:",nokey"`
	// Key is that of the entry to evict. If it holds a slice where the cache's
	// key holds one value, each element is evicted. If the method changes an
	// argument in it, the old key is evicted too. Default: all parameters.
	Key key.Template[weft.Return[A, R]] `weft:",params"`
	// All evicts every key.
	All bool `weft:",nokey"`
	// When, if false, leaves the cache alone.
	When func(context.Context, A, R) bool
	// Unless, if true, leaves the cache alone.
	Unless func(context.Context, A, R) bool
}

// Evict is //weft:cache.evict. When the method has succeeded and its transaction
// has committed, it drops the key's entries in every partition. It does so after
// a failure too, unless all of the method's writes are known to be rolled back.
func Evict[A, R any](site *weft.Site, o EvictOptions[A, R]) error {
	return adviseEvict(site, o.Name, o.Tag.Form, o.Key.Form, o.All, o.When, o.Unless)
}

// PutOptions are the arguments of //weft:cache.put. Expressions are evaluated
// after the method has returned, and may use its result.
type PutOptions[A, R any] struct {
	_ struct{} `weft:",repeatable,stores"`
	// Name is the cache's.
	Name string `weft:",required"`
	// Key is that of the entry to replace. Default: all parameters.
	Key key.Template[weft.Return[A, R]] `weft:",params"`
	// TTL shortens that of the method whose entry this is.
	TTL time.Duration
	// When, if false, leaves the cache alone.
	When func(context.Context, A, R) bool
	// Unless, if true, evicts the entry in place of replacing it.
	Unless func(context.Context, A, R) bool
	// NoCopy is as in [Options].
	NoCopy bool `weft:",nostore"`
}

// Put is //weft:cache.put. It is [Evict], and then stores the result for the caller's
// partition, if the reader has [Options.Shared]. Without that it is unknown whom the
// reader's body would refuse. Of two puts of one key that overlap, it is unknown
// which wrote last, so they leave the key evicted.
func Put[A, R any](site *weft.Site, o PutOptions[A, R]) error {
	return advisePut(site, o.Name, o.Key.Form, o.TTL, o.NoCopy, o.When, o.Unless)
}

func adviseEvict(site *weft.Site, name string, tag, form *key.Form, all bool, when, unless any) (err error) {
	w := &engine.Writer{Key: cmp.Or(form, new(key.Form))}
	switch {
	case tag.Given() && (name != "" || all || form.Given()):
		return errors.New("tag evicts from all caches, so it takes no name, key or all; write a directive for each")
	case tag.Given():
		_, tagErr := splitTags(site, tag)
		if w.Cache, err = engine.OpenTags(site.App()); err != nil || tagErr != nil {
			return errors.Join(err, tagErr)
		}
		w.Key = tag
		return adviseWrite(site, name, w, when, unless)
	case name == "":
		return errors.New("it needs the name of a cache, or a tag; add name= or tag=")
	}
	if all && form.Given() {
		return errors.New("all=true evicts every key; leave out either it or key")
	} else if all {
		w.Key = nil
	}
	return adviseWrite(site, name, w, when, unless)
}

func advisePut(site *weft.Site, name string, form *key.Form, ttl time.Duration, noCopy bool, when, unless any) error {
	e, err := engine.Of(site.App())
	if err != nil {
		return err
	}
	_, result := site.Types()
	codec, err := entry.NewCodec(result, noCopy, e.MaxValue())
	return errors.Join(err, adviseWrite(site, name, &engine.Writer{Key: cmp.Or(form, new(key.Form)), Codec: codec, TTL: ttl}, when, unless))
}

func adviseWrite(site *weft.Site, name string, w *engine.Writer, whenOption, unlessOption any) (err error) {
	if w.Cache == nil {
		if w.Cache, err = engine.Open(site.App(), name); err != nil {
			return err
		}
	}
	args, _ := site.Types()
	w.FlatArgs = value.ArgsOf(args).Flat()
	when, unless := weft.Untyped[bool](whenOption), weft.Untyped[bool](unlessOption)
	returned := returnOf(site, w.Key)
	site.Around(Stage, func(next weft.UntypedFunc) weft.UntypedFunc {
		return func(ctx context.Context, args, result any) error {
			call := reflect.New(returned).Elem()
			call.Field(0).Set(reflect.ValueOf(args).Elem())
			setResult := func(result any) { call.Field(1).Set(reflect.ValueOf(result).Elem()) }
			return w.Do(ctx, engine.Write{
				Run: func(ctx context.Context) error {
					err := next(ctx, args, result)
					setResult(result)
					return err
				},
				KeyInput:  call.Addr().Interface(),
				Result:    result,
				SetResult: setResult,
				Conditions: func() (bool, bool) {
					acts := when == nil || when(ctx, args, result)
					return acts, acts && unless != nil && unless(ctx, args, result)
				},
			})
		}
	})
	return errors.Join(checkBraces(site, w.Key), w.Init(site))
}
