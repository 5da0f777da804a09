package guards

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/store/redisstore"
	"github.com/weft/weft/store/storetest"
)

func TestRedis(t *testing.T) {
	t.Parallel()
	conforms(t, servertest.Redis(t))
}

func TestCluster(t *testing.T) {
	t.Parallel()
	conforms(t, servertest.Keep(servers.StartCluster())(t).Nodes...)
}

func conforms(t *testing.T, masters ...*servers.Redis) {
	url := masters[0].URL()
	t.Run("ScriptsAreSentAgainAfterAFlush", func(t *testing.T) {
		a, b := newNode(t, url, patience), newNode(t, url, patience)
		for i := range 6 {
			key := strconv.Itoa(i)
			is(t, a.allow(key), nil)
			is(t, a.submit(key), nil)
			for _, master := range masters {
				do(t, master, "SCRIPT", "FLUSH")
			}
			b.admits(key, 2)
			is(t, b.submit(key), dedupe.ErrDuplicate)
		}
	})
	store := redisstore.Use(url, redisstore.Timeout(patience))
	t.Run("Limit", func(t *testing.T) { t.Parallel(); storetest.SharedLimit(t, store) })
	t.Run("Dedupe", func(t *testing.T) { t.Parallel(); storetest.SharedDedupe(t, store) })
}

func TestNothingIsKeptInClearOrForEver(t *testing.T) {
	t.Parallel()
	redis := servertest.Redis(t, "--slowlog-log-slower-than", "0", "--slowlog-max-len", "1000")
	n := newNode(t, redis.URL(), patience)
	n.admits("secret-phone", 3)
	replayer, err := dedupe.NewReplayer[string](n.guard)
	is(t, err, nil)
	s := dedupe.Submission{Key: "secret-token", Fingerprint: "secret-body"}
	_, err = replayer.Do(ann, s, func(context.Context) (string, error) { return "secret-result", nil })
	is(t, err, nil)

	seen := do(t, redis, "SLOWLOG", "GET", "1000")
	keys := strings.Fields(do(t, redis, "KEYS", "test:weft:[ld][ie][md]*"))
	if len(keys) != 2 || !strings.Contains(seen, keys[0]) {
		t.Fatalf("the keys are %q, and the commands were:\n%s", keys, seen)
	}
	for _, key := range keys {
		seen += do(t, redis, "GET", key)
		if ttl, _ := strconv.Atoi(do(t, redis, "TTL", key)); ttl < 3500 || ttl > 3600 {
			t.Errorf("%s lives for %d s, want an hour", key, ttl)
		}
	}
	for _, word := range []string{"secret-", "ann-user", "acme-tenant"} {
		if strings.Contains(seen, word) {
			t.Errorf("Redis saw %q", word)
		}
	}
}

func TestWindowDoesNotGrowWithCount(t *testing.T) {
	t.Parallel()
	redis := servertest.Redis(t)
	l, err := limit.New(newNode(t, redis.URL(), patience).app, limit.Rule{Name: "r", Count: 1e9, Per: 320 * time.Millisecond})
	is(t, err, nil)
	for range 20 {
		for range 25 {
			_, err := l.Allow(ann, "")
			is(t, err, nil)
			time.Sleep(time.Millisecond)
		}
		const longest = `local key = redis.call('KEYS', '*:limit1:*')[1]; return key and redis.call('STRLEN', key) or 0`
		if size, err := strconv.Atoi(do(t, redis, "EVAL", longest, "0")); err != nil || size > 4+17*12 {
			t.Fatalf("the window takes %d bytes: %v", size, err)
		}
	}
}
