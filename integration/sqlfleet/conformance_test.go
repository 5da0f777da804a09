package sqlfleet

import (
	"database/sql"
	"testing"

	"github.com/jackc/pgx/v5/stdlib"
	_ "github.com/lib/pq"
	_ "github.com/mattn/go-sqlite3"

	"github.com/weft/weft"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/store/storetest"
)

func conform(t *testing.T, store weft.Option) {
	storetest.SharedCache(t, store)
	storetest.SharedLimit(t, store)
	storetest.SharedDedupe(t, store)
	storetest.SharedLock(t, store)
	storetest.Fleet(t, store)
}

func TestConformance(t *testing.T) {
	each(t, servers.Kinds(), func(t *testing.T, db *servers.Database) { conform(t, use(db)) })
}

func TestConformanceThroughPgBouncer(t *testing.T) {
	t.Parallel()
	db := servertest.Database(t, shared.Server(t, servers.Postgres))
	pooled := *servertest.Keep(db.Via(servertest.Keep(servers.StartBouncer(db, 3))(t).Addr()))(t)
	pooled.DB = servertest.Keep(sql.Open("pgx", pooled.DSN+"&default_query_exec_mode=exec"))(t)
	conform(t, use(&pooled))
}

func TestConformanceOfOtherClients(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		kind             servers.Kind
		driver, settings string
	}{
		"pq-serializable":       {servers.Postgres, "postgres", "&default_transaction_isolation=serializable&timezone=Asia/Tokyo"},
		"mysql-found-rows-ansi": {servers.MySQL, "mysql", "&clientFoundRows=true&time_zone=%27-05%3A00%27&sql_mode=%27ANSI,TRADITIONAL,NO_BACKSLASH_ESCAPES%27"},
		"mattn":                 {servers.SQLite, "sqlite3", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := *servertest.Database(t, shared.Server(t, c.kind))
			db.DB = servertest.Keep(sql.Open(c.driver, db.DSN+c.settings))(t)
			conform(t, use(&db))
		})
	}
}

func TestOnThePoolOfPgx(t *testing.T) {
	t.Parallel()
	db := *servertest.Database(t, shared.Server(t, servers.Postgres))
	db.DB = servertest.Keep(stdlib.OpenDBFromPool(servertest.PgxPool(t, &db)), nil)(t)
	a, b := pricesOf(node(t, use(&db))), pricesOf(node(t, use(&db)))
	a.fill(t, 1)
	b.Evict(ann, "tea")
	eventually(t, "the eviction arrives", func() bool { return a.get(2) == 2 })
}
