package fleet

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/store/redisstore"
)

const cleared = "so the caches are cleared"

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
		must(redis.Do("CONFIG", "SET", "maxmemory", "1"))
		w.want(write, i+1)
		w.await("the eviction", func() bool { return must(b.Get(t.Context(), 1)) == i+1 })
		must(redis.Do("CONFIG", "SET", "maxmemory", "0"))
	}
}

func TestEmptyingRedisEmptiesTheLocalTiers(t *testing.T) {
	w, redis := newWorld(t), servertest.Redis(t)
	a, b := w.node(use(redis.URL())), w.node(use(redis.URL()))
	// The stream begins again before where the nodes have read to, as under a slower clock.
	must(redis.Do("XADD", w.name+":weft:evictions", "99999999999999-0", "v1", "{}"))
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

func TestRestartFromASnapshotBringsNoEvictedEntryBack(t *testing.T) {
	t.Parallel()
	for name, unseen := range map[string]bool{"while a node runs": false, "while none does": true} {
		t.Run(name, func(t *testing.T) {
			w, redis := newWorld(t), servertest.Redis(t)
			app := w.app(use(redis.URL()))
			a := must(NewProducts(app, w.db))
			w.wantHit(a.Get, 0)
			must(redis.Do("SAVE"))
			w.want(a.Change, 1)
			if unseen {
				w.must(app.Stop(t.Context()))
			}
			redis.Kill()
			w.must(redis.Start())
			if unseen {
				a = w.node(use(redis.URL()))
				w.want(a.Get, 1)
			} else {
				w.awaitLog(cleared, 1)
			}
			w.wantHit(a.Get, 1)
		})
	}
}

func TestFailoverBringsNoEvictedEntryBack(t *testing.T) {
	t.Parallel()
	for name, lossy := range map[string]bool{"whole": false, "losing an eviction": true} {
		t.Run(name, func(t *testing.T) {
			w, s := newWorld(t), servertest.Sentinel(t)
			a, b := w.node(redisstore.Use(s.URL())), w.node(redisstore.Use(s.URL()))
			readers := []method{a.Get, b.Get, b.GetRemote, b.GetJSON}
			for _, read := range readers {
				w.wantHit(read, 0)
			}
			plain := w.name + ":products:json:1"
			w.must(s.Replica.Await("0", "GET", plain))
			if lossy {
				s.Link.Hang()
			}
			w.want(a.Change, 1)
			w.must(s.Master.Await("0", "EXISTS", plain))
			w.must(s.Failover())
			w.awaitLog(cleared, 2)
			for _, read := range readers {
				w.wantHit(read, 1)
			}
			w.want(a.Change, 2)
			w.wantHit(b.Get, 2)
		})
	}
}

func TestClusterThatLosesAMasterRecovers(t *testing.T) {
	w, cluster := newWorld(t), servertest.Keep(servers.StartCluster())(t)
	a, b := w.node(redisstore.Use(cluster.URL())), w.node(redisstore.Use(cluster.URL()))
	w.wantHit(b.Get, 0)
	for _, master := range cluster.Nodes {
		if !strings.Contains(must(master.Do("KEYS", "*")), "{products:1}") {
			continue
		}
		w.must(master.Stop())
		w.want(a.Change, 1)
		w.want(a.Get, 1)
		w.must(master.Start())
		break
	}
	w.wantHit(b.Get, 1)
	w.wantHit(a.Get, 1)
	w.awaitLog(cleared, 2)
}
