package receipts

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/store/redisstore"
)

func TestAFullRedisStopsOnlyWorkWithoutATransaction(t *testing.T) {
	each(t, func(w *world) {
		redis := servertest.Redis(w)
		n := w.node(onRedis(redis.URL()))
		must(redis.Do("CONFIG", "SET", "maxmemory", "1"))
		w.fails(weft.Unavailable)(n.PayBare(ann, "t0", 1, nil))
		w.gives(250)(n.Pay(ann, "t1", 250, nil))
		w.gives(250)(n.Pay(ann, "t1", 250, nil))
		must(redis.Do("CONFIG", "SET", "maxmemory", "0"))
		w.once(n, "t1")
	}, servers.SQLite)
}

func TestARedisThatMayDropKeysFailsStart(t *testing.T) {
	t.Parallel()
	url := servertest.Redis(t, "--maxmemory", "64mb", "--maxmemory-policy", "volatile-lru").URL()
	start := func(transactional bool, options ...redisstore.Option) error {
		app := must(weft.New("bank", redisstore.Use(url, append(options, redisstore.Timeout(time.Minute))...)))
		must(dedupe.New(app, dedupe.Config{Name: "pay", Transactional: transactional}))
		return errors.Join(app.Start(t.Context()), app.Stop(t.Context()))
	}
	if err := start(false); err == nil || !strings.Contains(err.Error(), "volatile-lru") {
		t.Errorf("Start returned %v", err)
	}
	if exempt, allowed := start(true), start(false, redisstore.AllowEviction()); exempt != nil || allowed != nil {
		t.Errorf("Start returned %v for a transactional guard, and %v with AllowEviction", exempt, allowed)
	}
}

func TestAnEvictionThatRedisMissesOutlastsItsNode(t *testing.T) {
	each(t, func(w *world) {
		link := servertest.Proxy(w, shared.Redis(w).Addr())
		writer, reader := w.node(onRedis(shared.Redis(w).URLVia(link.Addr()))), w.node(w.redis())
		w.seesBalance(reader, 0)
		link.Refuse()
		w.gives(250)(writer.Pay(ann, "t1", 250, nil))
		w.must(writer.app.Stop(w.Context()))
		w.fails(weft.ErrStopped)(writer.Pay(ann, "t2", 250, nil))
		w.seesBalance(reader, 250)
	})
}
