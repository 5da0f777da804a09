package cache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/cache/internal/engine"
	"github.com/weft/weft/cache/internal/entry"
	"github.com/weft/weft/internal/value"
	"github.com/weft/weft/key"
)

// A reader is the engine's, with what it is told at each call.
type reader struct {
	*engine.Reader
	cache   *engine.Cache
	codec   *entry.Codec
	method  engine.Method
	getters []any            // of the key
	body    weft.UntypedFunc // of //weft:cache
}

//go:noinline
func (r *reader) miss(ctx context.Context, p engine.Place, values []key.Item, args any) (any, error) {
	return r.Get(ctx, p, values, engine.Call{Method: &r.method, Args: args, Body: r.body})
}

func newSingle(site *weft.Site, form, tagForm *key.Form, unless any, c *Config) (*reader, error) {
	args, result := site.Types()
	if result == reflect.TypeFor[struct{}]() {
		return nil, errors.New("the method has no result, so a hit would only skip its work; to refuse repeats, use //weft:dedupe")
	}
	if err := checkBraces(site, form); err != nil {
		return nil, err
	}
	tags, err := tagsOf(site, tagForm)
	if err != nil {
		return nil, err
	}
	return newReader(site.App(), site, engine.Single, form, tags, unless, args, result, c)
}

func adviseBatch(site *weft.Site, form *key.Form, when, unless any, c *Config) error {
	args, result := site.Types()
	many := &engine.Many{Key: form.Each(result.Key()), Result: result}
	for f := range args.Fields() {
		if f.Type.Kind() == reflect.Slice && f.Type.Elem() == result.Key() {
			many.Field = append(many.Field, f.Index[0])
		}
	}
	switch {
	case len(many.Field) != 1:
		return fmt.Errorf("the method has %d parameters of type []%v; give it exactly one, the ids", len(many.Field), result.Key())
	case many.Key == nil:
		return engine.ErrKeyLacksIDs
	}
	r, err := newReader(site.App(), site, engine.Batch, many.Key, nil, unless, args, result.Elem(), c)
	cached := weft.Untyped[bool](when)
	site.Around(Stage, func(next weft.UntypedFunc) weft.UntypedFunc {
		return func(ctx context.Context, args, result any) error {
			if cached != nil && !cached(ctx, args, nil) {
				return next(ctx, args, result)
			}
			return r.GetMany(ctx, many, engine.Call{Method: &r.method, Args: args, Body: next}, result)
		}
	})
	return err
}

// newReader has no site for a [Cache], whose arguments are the key itself.
func newReader(app *weft.App, site *weft.Site, kind engine.Kind, form *key.Form, tags *engine.Tags, unless any, args, result reflect.Type, c *Config) (*reader, error) {
	m := &Method{App: app.Name(), Cache: c.Name, Type: strings.ToLower(c.Type), Params: []reflect.Type{args}, Result: result}
	if site != nil {
		m.Cache, m.Params = cmp.Or(c.Name, site.Info().String()), nil
		for f := range args.Fields() {
			m.Params = append(m.Params, f.Type)
		}
	}
	cache, err := engine.Open(app, m.Cache)
	if err != nil {
		return nil, err
	}
	var typeErr error
	m.codec, typeErr = entry.NewCodec(result, c.NoCopy, cache.MaxValue())
	m.codec.NotFound = c.NotFound
	m.codec.Handler, err = chooseHandler(app, m)
	if err := errors.Join(err, typeErr); err != nil {
		return nil, err
	}
	r, err := cache.NewReader(site, &engine.Spec{
		Kind: kind, Key: form, Codec: m.codec, TTL: c.TTL, Missing: c.Missing, Refresh: c.Refresh, Stale: c.Stale, Tags: tags, Shared: c.Shared, Local: c.Local,
	})
	if err == nil {
		noteKeyForm(app, site, m.Cache, form)
	}
	return &reader{Reader: r, cache: cache, codec: m.codec, getters: form.Getters(), method: engine.Method{ArgsType: value.ArgsOf(args), Unless: weft.Untyped[bool](unless)}}, err
}

// checkBraces catches doubled braces, a habit from other template languages, which
// would give all of a method's calls one entry.
func checkBraces(site *weft.Site, form *key.Form) error {
	args, _ := site.Types()
	if text, ok := form.Constant(); ok && args.NumField() > 0 && strings.ContainsAny(text, "{}") {
		return fmt.Errorf(`every call would have the key %q, as doubled braces are text; write single ones, as in key="{id}"`, text)
	}
	return nil
}
