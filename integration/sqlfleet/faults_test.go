package sqlfleet

import (
	"database/sql"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
)

// sibling opens the store's own file.
func sibling(t *testing.T, db *servers.Database) *servers.Database {
	other := *db
	other.DB = servertest.Keep(sql.Open("sqlite", strings.Replace(db.DSN, "?", "-weft?", 1)))(t)
	return &other
}

func TestANodeThatIsCutOffStopsTrustingItsMemory(t *testing.T) {
	each(t, overTCP, func(t *testing.T, db *servers.Database) {
		proxy := servertest.Proxy(t, db.Addr)
		cutOff, writer := pricesOf(node(t, use(servertest.Keep(db.Via(proxy.Addr()))(t)))), pricesOf(node(t, use(db)))
		for i, fault := range []func(){proxy.Hang, proxy.Refuse} {
			cutOff.fill(t, i)
			fault()
			writer.Evict(ann, "tea")
			time.Sleep(time.Second)
			if got := cutOff.get(100); got != 100 {
				t.Errorf("it serves %d a second after the eviction", got)
			}
			proxy.Restore()
			eventually(t, "it caches again", func() bool {
				if got := cutOff.get(100); got != 100 && got != 200 {
					t.Fatalf("it serves %d after the outage", got)
				}
				return cutOff.get(200) == cutOff.get(100)
			})
		}
	})
}

func TestAnEvictionDuringAnOutageArrivesAfterIt(t *testing.T) {
	each(t, overTCP, func(t *testing.T, db *servers.Database) {
		proxy := servertest.Proxy(t, db.Addr)
		proxy.Refuse() // from before its start
		writer, reader := pricesOf(node(t, use(servertest.Keep(db.Via(proxy.Addr()))(t)))), pricesOf(node(t, use(db)))
		reader.fill(t, 1)
		writer.Evict(ann, "tea")
		proxy.Restore()
		eventually(t, "the eviction arrives", func() bool { return reader.get(2) == 2 })
	})
}

func TestEvictionsThatTheDatabaseHasLostClearTheCaches(t *testing.T) {
	for name, loss := range map[string]string{
		"a failover that reuses a number": "UPDATE weft_eviction SET token = 7",
		"a restore":                       "DELETE FROM weft_eviction",
		"a dropped table":                 "DROP TABLE weft_eviction",
		"a later version's row":           "INSERT INTO weft_eviction SELECT app, max(number) + 1, 7, 'future' FROM weft_eviction GROUP BY app",
	} {
		t.Run(name, func(t *testing.T) {
			each(t, overTCP, func(t *testing.T, db *servers.Database) {
				p := pricesOf(node(t, use(db)))
				p.fill(t, 1)
				time.Sleep(time.Second) // it has read its own eviction, or no longer trusts its memory
				must(db.Exec(loss))
				eventually(t, "the entry is gone", func() bool { return p.get(2) == 2 })
				p.fill(t, 3)
			})
		})
	}
}
