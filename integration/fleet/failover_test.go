package fleet

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/rueidis"

	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/store/redisstore"
)

const cleared = "so the caches are cleared"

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

func TestHungSentinelIsLeftForAnother(t *testing.T) {
	w, s := newWorld(t), servertest.Sentinel(t)
	first := servertest.Proxy(t, s.Watcher.Addr())
	a := w.node(redisstore.Use(strings.Replace(s.URL(), s.Watcher.Addr(), first.Addr(), 1) + "&addr=" + s.Watcher.Addr()))
	w.wantHit(a.GetRemote, 0)
	first.Hang()
	defer first.Restore()
	w.must(s.Failover())
	w.want(a.Change, 1)
	w.wantHit(a.GetRemote, 1)
}

func TestGoroutinesDoNotGrowWhileSentinelKnowsNoMaster(t *testing.T) {
	w, s := newWorld(t), servertest.Sentinel(t)
	a := w.node(use(s.URL()))
	w.wantHit(a.GetRemote, 0)
	w.must(errors.Join(s.Replica.Stop(), s.Master.Stop()))
	time.Sleep(6 * time.Second) // in which the client attempts twelve times
	stacks := make([]byte, 16<<20)
	if n := strings.Count(string(stacks[:runtime.Stack(stacks, true)]), "sentinelClient).refreshRetry("); n > 4 {
		t.Errorf("%d goroutines look for a master", n)
	}
	w.must(s.Master.Start())
	w.wantHit(a.GetRemote, 0)
}

// A managed Redis fails over by pointing its name at another server, and may leave
// the connections to the old one open.
func TestDemotedMasterIsLeftForTheOneThatHasItsName(t *testing.T) {
	w, old, next := newWorld(t), servertest.Redis(t), servertest.Redis(t)
	var named atomic.Pointer[servers.Redis]
	named.Store(old)
	resolve := redisstore.Configure(func(o *rueidis.ClientOption) {
		o.DialCtxFn = func(ctx context.Context, _ string, dialer *net.Dialer, _ *tls.Config) (net.Conn, error) {
			return dialer.DialContext(ctx, "tcp", named.Load().Addr())
		}
	})
	a, b := w.node(use(old.URL(), resolve)), w.node(use(next.URL()))
	w.wantHit(a.Get, 0)
	w.wantHit(a.GetRemote, 0)

	broken := servertest.Proxy(t, next.Addr())
	broken.Refuse()
	host, port, _ := net.SplitHostPort(broken.Addr())
	must(old.Do("REPLICAOF", host, port))
	w.want(b.Change, 1)
	for _, read := range []method{a.Get, a.GetRemote} {
		w.await("the new version", func() bool { return must(read(t.Context(), 1)) == 1 })
	}
	_, err := w.unownedApp(use(old.URL()))
	wantError(t, err, "is a replica")

	named.Store(next)
	w.awaitLog(cleared, 1)
	w.want(a.Change, 2)
	w.wantHit(b.Get, 2)
	time.Sleep(bound) // for the clearings to pass
	w.wantHit(a.Get, 2)
	w.want(b.Change, 3)
	w.wantSoon(a.Get, 3)
}
