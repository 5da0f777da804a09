package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
)

// keyed is the default handler but for its keys. It takes type=keyed, and lists of strings.
type keyed struct {
	cache.DefaultHandler
	key func(string) string
}

func (keyed) Handles(m *cache.Method) bool {
	return m.Type == "keyed" || m.Result == reflect.TypeFor[[]string]()
}

func (h keyed) Key(m *cache.Method, key string) string { return m.App + ":" + h.key(key) }

func prefixed(prefix string) keyed { return keyed{key: func(k string) string { return prefix + k }} }

// envelope keeps one list under a fixed key, as another service does, unless it is empty.
type envelope struct{}

func (envelope) Handles(m *cache.Method) bool         { return m.Type == "envelope" }
func (envelope) Key(m *cache.Method, _ string) string { return m.App + "/list" }

func (envelope) Encode(_ *cache.Method, result any) ([]byte, error) {
	if len(*result.(*[]int)) == 0 {
		return nil, nil
	}
	return json.Marshal(map[string]any{"data": result})
}

func (envelope) Decode(_ *cache.Method, content []byte, result any) error {
	if string(content) == "panic" {
		panic("a faulty handler")
	}
	return json.Unmarshal(content, &struct{ Data any }{result})
}

func typed(handler string) cache.Config {
	return cache.Config{Name: "c", TTL: time.Minute, Type: handler}
}

func (w *world) list(url string) (*cache.Cache[struct{}, []int], func(context.Context, ...int) []int) {
	c := must(cache.New[struct{}, []int](w.app(use(url), cache.WithHandlers(envelope{})), typed("Envelope")))
	return c, func(ctx context.Context, source ...int) []int {
		return must(c.Get(ctx, struct{}{}, func(context.Context, struct{}) ([]int, error) { return source, nil }))
	}
}

func TestFirstHandlerThatMatchesWinsAndMayEmbedTheDefault(t *testing.T) {
	w, redis := newWorld(t), shared.Redis(t)
	node := func() *cache.Cache[int, []string] {
		app := w.app(cache.WithHandlers(envelope{}, prefixed("first:")), use(redis.URL()), cache.WithHandlers(prefixed("second:")))
		return must(cache.New[int, []string](app, typed("")))
	}
	must(node().Get(t.Context(), 7, gives([]string{"\xff"})))
	equal(t, must(node().Get(t.Context(), 7, gives([]string{}))), []string{"\xff"})
	equal(t, must(redis.Do("KEYS", w.name+":[fs]*")), w.name+":first:7")
}

func TestHandlersThatCannotWorkAreRefused(t *testing.T) {
	w := newWorld(t)
	open := func(h cache.Handler, configs ...cache.Config) (err error) {
		app := w.app(use(shared.Redis(t).URL()), cache.WithHandlers(h))
		for _, config := range configs {
			_, err = cache.New[int, int](app, config)
		}
		return err
	}
	named := func(name, handler string) cache.Config {
		return cache.Config{Name: name, TTL: time.Minute, Type: handler}
	}
	wantError(t, open(envelope{}, typed("yaml")), "no handler takes type=yaml")
	wantError(t, open(envelope{}, typed("envelope")), "gives every call the key")
	wantError(t, open(keyed{key: strings.ToUpper}, typed("keyed")), "cannot be cleared")
	wantError(t, open(prefixed("p:"), named("a", "keyed"), named("b", "keyed")), "the same keys as another method")
	wantError(t, open(envelope{}, named("weft", "json")), "as the store's own do")
}

func TestHandlerSharesItsKeyWithAnotherService(t *testing.T) {
	w, redis := newWorld(t), shared.Redis(t)
	ctx, key := t.Context(), w.name+"/list"
	c, get := w.list(redis.URL())
	get(ctx)
	equal(t, must(redis.Do("EXISTS", key)), "0")
	get(ctx, 1)
	equal(t, must(redis.Do("GET", key)), `{"data":[1]}`)
	must(redis.Do("SET", key, `{"code":200,"data":[2]}`))
	equal(t, get(ctx, 1), []int{2})

	for _, content := range []string{`{"data":[5,"x"]}`, "\xac\xed", "panic"} {
		must(redis.Do("SET", key, content))
		equal(t, get(ctx, 3), []int{3})
		equal(t, must(redis.Do("GET", key)), `{"data":[3]}`)
	}
	w.awaitLog("cannot be decoded", 1)

	for _, drop := range []func(){func() { c.Evict(ctx, struct{}{}) }, func() { c.Clear(ctx) }} {
		must(redis.Do("SET", key, `{"data":[4]}`))
		drop()
		equal(t, must(redis.Do("EXISTS", key)), "0")
	}
}

func TestFixedKeyLeaksNothingBetweenPartitions(t *testing.T) {
	each(t, func(w *world, url string) {
		c, a := w.list(url)
		_, b := w.list(url)
		callers := []context.Context{
			weft.WithCaller(w.Context(), weft.Caller{Tenant: "acme"}), w.Context(),
			weft.WithCaller(w.Context(), weft.Caller{Tenant: "zenith"}), weft.WithPartition(w.Context(), "region", "east"),
		}
		for i, ctx := range callers {
			equal(w, a(ctx, i), []int{i})
		}
		for i, ctx := range callers {
			equal(w, b(ctx, -1), []int{i})
		}
		c.Evict(callers[0], struct{}{})
		for i, ctx := range callers {
			equal(w, b(ctx, 10+i), []int{10 + i})
		}
	})
}

func TestClearFindsOthersKeysAndSparesTheStoresOwn(t *testing.T) {
	w, redis := newWorld(t), shared.Redis(t)
	app := w.app(use(redis.URL()), cache.WithHandlers(prefixed("")))
	broad := must(cache.New[int, int](app, typed("keyed")))
	p := must(NewProducts(app, w.db))
	w.want(p.GetRemote, 0)
	must(redis.Do("SET", w.name+":9", "theirs"))
	broad.Clear(t.Context())
	equal(t, must(redis.Do("EXISTS", w.name+":9")), "0")
	w.want(p.GetRemote, 0)
	equal(t, w.db.reads.Load(), 1)
}

func TestHandlersKeysMayHoldBracesOnACluster(t *testing.T) {
	w := newWorld(t)
	for _, prefix := range []string{"a}", "{a}", "{}", "b{", "}{c}"} {
		c := must(cache.New[int, int](w.app(use(shared.Cluster(t).URL()), cache.WithHandlers(prefixed(prefix))), typed("keyed")))
		must(c.Get(t.Context(), 1, gives(1)))
		equal(t, must(c.Get(t.Context(), 1, gives(2))), 1)
		c.Evict(t.Context(), 1)
		must(c.Get(t.Context(), 1, func(ctx context.Context, _ int) (int, error) { c.Clear(ctx); return 2, nil }))
		equal(t, must(c.Get(t.Context(), 1, gives(3))), 3)
	}
	equal(t, w.log.String(), "")
}

// A reader cannot know whether its body would refuse the caller.
func TestPutIsNotServedByDefaultOnAnyNode(t *testing.T) {
	t.Parallel()
	errRefused := errors.New("refused")
	for _, handler := range []string{"", "json"} {
		t.Run("type="+handler, func(t *testing.T) {
			w := newWorld(t)
			node := func() *cache.Cache[int, int] {
				return must(cache.New[int, int](w.app(use(shared.Redis(t).URL())), typed(handler)))
			}
			ann, bob := weft.WithCaller(t.Context(), weft.Caller{User: "ann"}), weft.WithCaller(t.Context(), weft.Caller{User: "bob"})
			refuse := func(context.Context, int) (int, error) { return 0, errRefused }
			write := func(context.Context) (int, error) { return 7, nil }
			a := node()
			must(a.Put(ann, 1, write))
			for _, c := range []*cache.Cache[int, int]{a, node()} {
				_, err := c.Get(bob, 1, refuse)
				equal(t, err, errRefused)
			}
			must(a.Get(bob, 2, gives(0))) // which meets no guard
			must(a.Put(ann, 3, write))
			_, err := a.Get(bob, 3, refuse)
			equal(t, err, errRefused)
		})
	}
}
