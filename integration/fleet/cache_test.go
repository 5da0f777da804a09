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
	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/store/redisstore"
	"github.com/weft/weft/store/storetest"
)

func TestConformance(t *testing.T) {
	each(t, func(w *world, url string) {
		storetest.Cache(w.T, use(url))
		storetest.SharedCache(w.T, use(url))
	})
}

func upTo(n int) []int {
	ids := make([]int, n)
	for i := range ids {
		ids[i] = i
	}
	return ids
}

func TestMissStormOverNodesLoadsEachRowOnce(t *testing.T) {
	each(t, func(w *world, url string) {
		w.db.latency = func() { time.Sleep(50 * time.Millisecond) }
		nodes := []*Products{w.node(use(url)), w.node(use(url)), w.node(use(url))}
		var callers sync.WaitGroup
		for i := range 1000 {
			if p := nodes[i%3]; i%100 == 0 {
				callers.Go(func() { equal(w, len(must(p.GetMany(w.Context(), upTo(10)))), 10) })
			} else {
				callers.Go(func() { must(p.Get(w.Context(), i%10)) })
			}
		}
		callers.Wait()
		equal(w, w.db.reads.Load(), 10)
	})
}

func TestNodeWhoseCallerLeavesHandsTheLoadOn(t *testing.T) {
	each(t, func(w *world, url string) {
		config := cache.Config{Name: "c", TTL: time.Minute}
		a, b := must(cache.New[int, int](w.app(use(url)), config)), must(cache.New[int, int](w.app(use(url)), config))
		ctx, cancel := context.WithCancel(w.Context())
		_, err := a.Get(ctx, 1, func(ctx context.Context, _ int) (int, error) { cancel(); <-ctx.Done(); return 0, ctx.Err() })
		wantError(w, err, "canceled")
		ctx, cancel = context.WithTimeout(w.Context(), driver.LeaseTime-time.Second)
		defer cancel()
		got, err := b.Get(ctx, 1, gives(2))
		w.must(err)
		equal(w, got, 2)
	})
}

// A countingClient counts the round trips that name the products' cache.
type countingClient struct {
	rueidis.Client
	trips atomic.Int32
}

func (c *countingClient) DoMulti(ctx context.Context, commands ...rueidis.Completed) []rueidis.RedisResult {
	first := commands[0].Commands()
	// EVAL repeats a script that the server did not have yet.
	if first[0] != "EVAL" && strings.Contains(strings.Join(first, " "), "products") {
		c.trips.Add(1)
	}
	return c.Client.DoMulti(ctx, commands...)
}

func (w *world) countedNode(rawURL string) (*Products, *countingClient) {
	client := &countingClient{Client: w.client(rawURL)}
	return w.node(redisstore.UseClient(client, redisstore.Timeout(patience))), client
}

func TestBatchOfAnySizeTakesTheSameRoundTrips(t *testing.T) {
	each(t, func(w *world, url string) {
		a, clientA := w.countedNode(url)
		b, clientB := w.countedNode(url)
		for _, size := range []int{1, 1000} {
			equal(w, len(must(a.GetMany(w.Context(), upTo(size)))), size)
			equal(w, clientA.trips.Swap(0), 4)
			equal(w, len(must(b.GetMany(w.Context(), upTo(size)))), size)
			equal(w, clientB.trips.Swap(0), 1)
			equal(w, w.db.reads.Load(), int64(size))
		}
	})
}

func TestOnlyALocalTierSparesRedis(t *testing.T) {
	each(t, func(w *world, url string) {
		a, client := w.countedNode(url)
		b := w.node(use(url))
		trips := func(m method) int32 { client.trips.Store(0); w.want(m, 0); return client.trips.Load() }
		w.await("a local hit", func() bool { return trips(a.Get) == 0 })
		for _, m := range []method{a.GetRemote, a.GetJSON} {
			w.want(m, 0)
			equal(w, trips(m), 1)
		}
		w.want(b.Change, 1)
		w.want(a.GetRemote, 1)
		w.want(a.GetJSON, 1)
	})
}

func TestOversizedAndCyclicValuesAreReturnedButNotStored(t *testing.T) {
	type ring struct {
		Next *ring
		Text string
	}
	w := newWorld(t)
	app := w.app(use(shared.Redis(t).URL(), redisstore.CacheEntryBytes(1000)))
	c := must(cache.New[int, *ring](app, cache.Config{Name: "c", TTL: time.Minute, NoCopy: true, Shared: true}))
	cyclic, small := &ring{}, &ring{Text: strings.Repeat("a", 900)}
	cyclic.Next = cyclic
	for id, v := range []*ring{{Text: strings.Repeat("a", 1000)}, cyclic} {
		equal(t, must(c.Get(t.Context(), id, gives(v))) == v, true)
		equal(t, must(c.Get(t.Context(), id, gives(small))), small)
		equal(t, must(c.Get(t.Context(), id, gives(&ring{}))), small)
		must(c.Put(t.Context(), id, func(context.Context) (*ring, error) { return v, nil }))
		equal(t, must(c.Get(t.Context(), id, gives(&ring{}))), &ring{})
	}
	w.awaitLog("the limit is 1000", 1)
}

func TestKeysInRedisHaveTheirDocumentedNames(t *testing.T) {
	w, redis := newWorld(t), shared.Redis(t)
	p := w.node(use(redis.URL()))
	w.want(p.Get, 0)
	w.want(p.GetJSON, 0)
	keys := strings.Fields(strings.ReplaceAll(must(redis.Do("KEYS", w.name+"*")), w.name, "APP"))
	slices.Sort(keys)
	equal(t, keys, []string{
		"APP:products:json:1", "APP:weft:cache1:evictions", "APP:weft:cache1:generation:products", "APP:weft:cache1:histories",
		"APP:weft:cache1:plain:{APP:products:json:1}:stamp", "APP:weft:cache1:{products:1}:YplfaBz7ZfOWIeDXQ8t3", "APP:weft:cache1:{products:1}:stamp",
	})
}

// A table is a Source with one row.
type table struct{ *datasource.DB }

func (t table) Read(ctx context.Context, ids ...int) (map[int]int, error) {
	var version int
	err := t.QueryRowContext(ctx, "SELECT version FROM product").Scan(&version)
	return map[int]int{ids[0]: version}, err
}

func (t table) Bump(ctx context.Context, _ int) (version int, err error) {
	err = t.QueryRowContext(ctx, "UPDATE product SET version = version + 1 RETURNING version").Scan(&version)
	return version, err
}

func TestLaggingReplicaDoesNotRefillAnotherNode(t *testing.T) {
	w, sqlite := newWorld(t), shared.Server(t, servers.SQLite)
	primary, replica := servertest.Database(t, sqlite), servertest.Database(t, sqlite) // which never catches up
	for _, db := range []*servers.Database{primary, replica} {
		must(db.Exec("CREATE TABLE product AS SELECT 0 AS version"))
	}
	node := func() *Reports {
		app := w.app(use(shared.Redis(t).URL()))
		db := must(datasource.New(app, datasource.Source{Name: "primary", DB: primary.DB},
			datasource.Source{Name: "replica", DB: replica.DB, ReplicaOf: "primary"}))
		return must(NewReports(app, must(NewProducts(app, table{db}))))
	}
	a, b := node(), node()
	w.want(b.Get, 0)
	w.want(a.products.Change, 1)
	w.wantSoon(b.Get, 1)
	w.want(a.Get, 1)
}

func TestEntriesOlderThanAShortenedTTLAreNotServed(t *testing.T) {
	t.Parallel()
	for _, handler := range []string{"", "json"} {
		t.Run("type="+handler, func(t *testing.T) {
			w := newWorld(t)
			// get starts a node, asks it once and stops it.
			get := func(ttl time.Duration, source int) int {
				app := must(w.unownedApp(use(shared.Redis(t).URL())))
				defer func() { w.must(app.Stop(t.Context())) }()
				c := must(cache.New[int, int](app, cache.Config{Name: "c", TTL: ttl, Type: handler, Shared: true}))
				return must(c.Get(t.Context(), 1, gives(source)))
			}
			equal(t, get(time.Hour, 1), 1)
			time.Sleep(1100 * time.Millisecond)
			equal(t, get(time.Hour, 2), 1)
			equal(t, get(time.Second, 2), 2)
		})
	}
}
