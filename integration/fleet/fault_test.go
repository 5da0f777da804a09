package fleet

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/rueidis"

	"github.com/weft/weft/cache"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/store/redisstore"
)

func eachFault(t *testing.T, test func(w *world, fault func(*servers.Proxy))) {
	t.Parallel()
	for name, fault := range map[string]func(*servers.Proxy){
		"refuse": (*servers.Proxy).Refuse,
		"hang":   (*servers.Proxy).Hang,
		"delay":  func(p *servers.Proxy) { p.Delay(time.Second) },
	} {
		t.Run(name, func(t *testing.T) { test(newWorld(t), fault) })
	}
}

func TestNodeThatIsCutOffStopsServingItsCopies(t *testing.T) {
	eachFault(t, func(w *world, fault func(*servers.Proxy)) {
		redis := shared.Redis(w)
		a := w.node(use(redis.URL()))
		b, proxy := w.proxied(redis)
		w.wantHit(b.Get, 0)
		fault(proxy)
		w.want(a.Change, 1)
		w.wantSoon(b.Get, 1)
		proxy.Restore()
		w.await("a hit", func() bool {
			before := w.db.reads.Load()
			w.want(b.Get, 1)
			return w.db.reads.Load() == before
		})
	})
}

func TestCutConnectionsLoseNoEviction(t *testing.T) {
	w, redis := newWorld(t), shared.Redis(t)
	a := w.node(use(redis.URL()))
	b, proxy := w.proxied(redis)
	for version := range 3 {
		w.wantHit(b.Get, version)
		proxy.Cut()
		w.want(a.Change, version+1)
		w.wantSoon(b.Get, version+1)
	}
}

func TestWriteSucceedsWithoutRedisAndItsEvictionIsRetried(t *testing.T) {
	eachFault(t, func(w *world, fault func(*servers.Proxy)) {
		redis := shared.Redis(w)
		a, proxy := w.proxied(redis)
		b := w.node(use(redis.URL()))
		readers := []method{a.Get, a.GetRemote, a.GetJSON, b.Get, b.GetRemote, b.GetJSON}
		for i, write := range []method{a.Save, a.ChangeAndClear} {
			for _, read := range readers {
				w.wantHit(read, i)
			}
			fault(proxy)
			w.want(write, i+1)
			for _, read := range readers[:3] {
				w.want(read, i+1)
			}
			w.awaitLog("an eviction has not reached the store", 1)
			proxy.Restore()
			w.want(a.Get, i+1)
		}
		for _, read := range readers {
			w.wantHit(read, 2)
		}
	})
}

func TestReadsFallThroughAHungRedis(t *testing.T) {
	w := newWorld(t)
	a, proxy := w.proxied(shared.Redis(t))
	proxy.Hang()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second) // which 20 timeouts would use up
	defer cancel()
	for id := range 100 {
		_, err := []method{a.Get, a.GetRemote}[id%2](ctx, id)
		w.must(err)
	}
	w.awaitLog("store has failed", 1)
	proxy.Restore()
	w.wantHit(a.GetRemote, 0)
	w.awaitLog("answers again", 1)
}

func TestStopReportsEvictionsThatNeverArrived(t *testing.T) {
	w, redis := newWorld(t), shared.Redis(t)
	proxy := servertest.Proxy(t, redis.Addr())
	app := must(w.unownedApp(redisstore.Use(redis.URLVia(proxy.Addr()))))
	p := must(NewProducts(app, w.db))
	proxy.Refuse()
	w.want(p.Change, 1)
	wantError(t, app.Stop(t.Context()), `evictions from "products" have not reached the store`)
}

func TestLostScriptsAreSentAgain(t *testing.T) {
	w, redis := newWorld(t), servertest.Redis(t)
	a, b := w.node(use(redis.URL())), w.node(use(redis.URL()))
	for i, write := range []method{a.Change, a.Save, a.ChangeAndClear} {
		must(redis.Do("SCRIPT", "FLUSH"))
		w.wantHit(b.Get, i)
		must(redis.Do("SCRIPT", "FLUSH"))
		w.want(write, i+1)
		w.wantSoon(b.Get, i+1)
	}
	equal(t, w.log.String(), "")
}

func TestFullRedisStillEvicts(t *testing.T) {
	w, redis := newWorld(t), servertest.Redis(t)
	a, b := w.node(use(redis.URL())), w.node(use(redis.URL()))
	for i, write := range []method{a.Change, a.Save, a.ChangeAndClear} {
		w.wantHit(b.Get, i)
		w.wantHit(b.GetJSON, i)
		must(redis.Do("CONFIG", "SET", "maxmemory", "1"))
		w.want(write, i+1)
		for _, read := range []method{b.Get, b.GetJSON} {
			w.await("the eviction", func() bool { return must(read(t.Context(), 1)) == i+1 })
		}
		must(redis.Do("CONFIG", "SET", "maxmemory", "0"))
	}
}

// An evicting maxmemory-policy may drop any key.
func TestLossOfAnyKeyBringsNoEvictedEntryBack(t *testing.T) {
	w, redis := newWorld(t), shared.Redis(t)
	a := w.node(use(redis.URL()))
	version := 0
	for _, lost := range []string{"{products:remote:1}:stamp", "generation:products", "evictions", "histories"} {
		for _, write := range []method{a.Change, a.ChangeAndClear} {
			w.wantHit(a.GetRemote, version)
			version++
			w.want(write, version)
			must(redis.Do("DEL", w.name+":weft:cache1:"+lost))
			w.want(a.GetRemote, version)
		}
	}
}

func TestNodeStartsOnAFullRedis(t *testing.T) {
	w := newWorld(t)
	w.want(w.node(use(servertest.Redis(t, "--maxmemory", "1").URL())).Get, 0)
}

func TestEmptyingRedisEmptiesTheLocalTiers(t *testing.T) {
	w, redis := newWorld(t), servertest.Redis(t)
	a, b := w.node(use(redis.URL())), w.node(use(redis.URL()))
	// The stream begins again before where the nodes have read to, as under a slower clock.
	must(redis.Do("XADD", w.name+":weft:cache1:evictions", "99999999999999-0", "v1", "{}"))
	w.want(a.Change, 1)
	time.Sleep(bound)
	w.wantHit(b.Get, 1)
	must(w.db.Bump(t.Context(), 1))
	must(redis.Do("FLUSHALL"))
	w.awaitLog(cleared, 2)
	w.wantHit(b.Get, 2)
	time.Sleep(bound) // for the clearings to pass
	w.wantHit(b.Get, 2)
	w.want(a.Change, 3)
	w.wantSoon(b.Get, 3)
}

func TestEvictionOfALaterFormatEmptiesTheLocalTierOnce(t *testing.T) {
	w, redis := newWorld(t), shared.Redis(t)
	p, keys := w.node(use(redis.URL())), w.name+":weft:cache1:"
	w.wantHit(p.Get, 0)
	must(w.db.Bump(t.Context(), 1))
	must(redis.Do("DEL", keys+"{products:1}:stamp"))
	must(redis.Do("XADD", keys+"evictions", "*", "v2", "?"))
	w.wantSoon(p.Get, 1)

	// The node has gone past it, so it still trusts its memory when that alone has the entry.
	time.Sleep(bound)
	w.wantHit(p.Get, 1)
	must(w.db.Bump(t.Context(), 1))
	must(redis.Do("DEL", keys+"{products:1}:stamp"))
	w.want(p.Get, 1)
	equal(t, strings.Contains(w.log.String(), "has failed"), false)
}

func TestRedisThatRefusesWritesGetsItsEvictionsLater(t *testing.T) {
	t.Parallel()
	for refusal, c := range map[string]struct{ begin, end string }{
		"NOREPLICAS": {"CONFIG SET min-replicas-to-write 1", "CONFIG SET min-replicas-to-write 0"},
		"EVALSHA":    {"ACL SETUSER default -evalsha", "ACL SETUSER default +evalsha"},
	} {
		t.Run(refusal, func(t *testing.T) {
			w, redis := newWorld(t), servertest.Redis(t)
			a, b := w.node(use(redis.URL())), w.node(use(redis.URL()))
			w.wantHit(b.Get, 0)
			must(redis.Do(strings.Fields(c.begin)...))
			if _, err := redis.Do("EVAL", "return redis.call('DEL', KEYS[1])", "1", "k"); err == nil && refusal == "NOREPLICAS" {
				t.Skip("before Redis 7, scripts write however few replicas there are")
			}
			w.want(a.Change, 1)
			w.want(a.Get, 1)
			w.await(refusal, func() bool { return strings.Contains(strings.ToUpper(w.log.String()), refusal) })
			must(redis.Do(strings.Fields(c.end)...))
			w.wantHit(b.Get, 1)
		})
	}
}

// The client has room for 1,024 calls, and makes more wait whatever their deadlines.
func TestCrowdIsNotHeldByAHungConnection(t *testing.T) {
	w, redis := newWorld(t), shared.Redis(t)
	proxy := servertest.Proxy(t, redis.Addr())
	a := w.node(redisstore.Use(redis.URLVia(proxy.Addr())+"?write_timeout=1h", redisstore.Timeout(time.Second)))
	proxy.Hang()
	defer proxy.Restore()
	var crowd sync.WaitGroup
	var answered atomic.Int32
	const size = 1500
	for id := range size {
		crowd.Go(func() {
			if _, err := a.GetRemote(t.Context(), id); err == nil {
				answered.Add(1)
			}
		})
	}
	w.await("the crowd's answers", func() bool { return answered.Load() == size })
	crowd.Wait()
}

// A lateClient gives up on the calls that store a handler's entry, and keeps them for later.
type lateClient struct {
	rueidis.Client
	held []rueidis.Completed
}

func (c *lateClient) DoMulti(ctx context.Context, commands ...rueidis.Completed) []rueidis.RedisResult {
	if !slices.Contains(commands[0].Commands(), `"late"`) {
		return c.Client.DoMulti(ctx, commands...)
	}
	c.held = commands
	return slices.Repeat([]rueidis.RedisResult{rueidis.NewErrorResult(context.DeadlineExceeded)}, len(commands))
}

func TestWriteThatArrivesAfterAClearingIsRefused(t *testing.T) {
	each(t, func(w *world, url string) {
		late := &lateClient{Client: w.client(url)}
		a := must(cache.New[int, string](w.app(redisstore.UseClient(late, redisstore.Timeout(patience))), typed("json")))
		b := must(cache.New[int, string](w.app(use(url)), typed("json")))
		must(b.Get(w.Context(), 1, gives("loads the scripts")))
		b.Evict(w.Context(), 1)
		must(a.Get(w.Context(), 1, gives("late")))
		b.Clear(w.Context())
		w.must(late.Client.DoMulti(w.Context(), late.held...)[0].Error())
		equal(w, must(b.Get(w.Context(), 1, gives("fresh"))), "fresh")
	})
}

func TestOlderPutIsNotStoredThoughTheStampIsLost(t *testing.T) {
	t.Parallel()
	for _, handler := range []string{"", "json"} {
		for _, loss := range []string{"lost", "made again by a claim", "lost, and many evictions follow"} {
			t.Run(loss+"/type="+handler, func(t *testing.T) {
				w, redis := newWorld(t), shared.Redis(t)
				node := func() *cache.Cache[int, int] {
					config := cache.Config{Name: "c", TTL: time.Hour, Type: handler, Shared: true}
					return must(cache.New[int, int](w.app(use(redis.URL())), config))
				}
				writes := func(v int) func(context.Context) (int, error) {
					return func(context.Context) (int, error) { return v, nil }
				}
				const older, newer = 1, 2
				a, b, ctx := node(), node(), t.Context()
				must(a.Put(ctx, 1, func(context.Context) (int, error) {
					must(b.Put(ctx, 1, writes(newer)))
					for stamp := range strings.FieldsSeq(must(redis.Do("KEYS", w.name+":*:stamp"))) {
						must(redis.Do("DEL", stamp))
					}
					switch loss {
					case "made again by a claim":
						must(redis.Do("DEL", w.name+":c:1")) // or the JSON would be a hit
						must(node().Get(ctx, 1, gives(newer)))
					case "lost, and many evictions follow":
						for id := range 300 {
							must(b.Put(ctx, 100+id, writes(0)))
						}
					}
					return older, nil
				}))
				equal(t, must(node().Get(ctx, 1, gives(newer))), newer)

				// The put of a fresh key is stored, whatever happens to other keys meanwhile.
				must(a.Put(ctx, 2, func(context.Context) (int, error) { return b.Put(ctx, 3, writes(7)) }))
				equal(t, must(node().Get(ctx, 2, gives(0))), 7)
			})
		}
	}
}
