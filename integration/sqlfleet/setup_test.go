package sqlfleet

import (
	"database/sql"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/store/sqlstore"
)

func TestWhatCannotWorkFailsInNew(t *testing.T) {
	t.Parallel()
	primary := servertest.Start(t, servers.Postgres)
	db, newer := servertest.Database(t, primary), servertest.Database(t, primary)
	must(db.Exec(must(sqlstore.Schema(dialect.Postgres))))
	must(newer.Exec(must(sqlstore.Schema(dialect.Postgres)) + "INSERT INTO weft_schema VALUES ('state', 2)"))
	empty := servertest.Database(t, primary)
	must(empty.Exec("CREATE ROLE reader LOGIN PASSWORD 'p'"))
	_, rest, _ := strings.Cut(empty.DSN, "@")
	for want, c := range map[string]sqlstore.Config{
		"on the primary":             {DB: servertest.Keep(servertest.Replica(t, primary).Open(db))(t).DB, Dialect: dialect.Postgres},
		"upgrade weft":               {DB: newer.DB, Dialect: dialect.Postgres},
		"CREATE TABLE IF NOT EXISTS": {DB: servertest.Keep(sql.Open("pgx", "postgres://reader:p@"+rest))(t), Dialect: dialect.Postgres},
		"memstore.Use()":             {DB: servertest.Keep(sql.Open("sqlite", ":memory:"))(t), Dialect: dialect.SQLite},
		"pass dialect.Postgres":      {DB: db.DB, Dialect: dialect.MySQL},
		"DB is nil":                  {Dialect: dialect.Postgres},
		"dialect is not set":         {DB: db.DB},
	} {
		c.Timeout = time.Minute
		if _, err := weft.New("shop", sqlstore.Use(c)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		} else if c.DB != nil && c.DB.Stats().InUse != 0 {
			t.Errorf("%s: a connection is still in use", want)
		}
	}
}

func TestNewCreatesEveryTable(t *testing.T) {
	each(t, overTCP, func(t *testing.T, db *servers.Database) {
		node(t, use(db))
		for _, table := range []string{"weft_state", "weft_eviction", "shedlock", "weft_mark"} {
			if _, err := db.ExecContext(ann, "SELECT count(*) FROM "+table); err != nil {
				t.Error(err)
			}
		}
	})
}

func TestAnAccountThatCannotUseATableFailsNew(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]string{
		"no lock table": "DROP TABLE shedlock",
		"cannot evict":  "REVOKE INSERT ON weft_eviction FROM %[1]s",
		"cannot count":  "REVOKE UPDATE ON weft_state FROM %[1]s",
	} {
		t.Run(name, func(t *testing.T) {
			db := emptyDatabase(t, servers.Postgres)
			must(db.ExecContext(ann, must(sqlstore.Schema(dialect.Postgres))))
			must(db.ExecContext(ann, fmt.Sprintf(`CREATE USER %[1]s PASSWORD 'p'; REVOKE CREATE ON SCHEMA public FROM PUBLIC;
				GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO %[1]s;`+change, db.Name)))
			limited := *db
			limited.DB = servertest.Keep(sql.Open("pgx", regexp.MustCompile("//.*@").ReplaceAllString(db.DSN, "//"+db.Name+":p@")))(t)
			if app, err := weft.New("shop", use(&limited)); err == nil {
				t.Error("New succeeded")
				check(t, app.Stop(t.Context()))
			}
		})
	}
}

// Without default_query_exec_mode=exec, pgx's prepared statements clash behind PgBouncer.
func TestPostgreSQLBehindPgBouncerIsNotCalledAnotherDatabase(t *testing.T) {
	db := emptyDatabase(t, servers.Postgres)
	bouncer := servertest.Keep(servers.StartBouncer(db, 1))(t)
	for range 2 {
		app := must(weft.New("shop"))
		must(datasource.New(app, datasource.Source{Name: "primary", DB: servertest.Keep(db.Via(bouncer.Addr()))(t).DB}))
		if err := app.Start(t.Context()); err != nil && strings.Contains(err.Error(), "is not PostgreSQL") {
			t.Error(err)
		}
		check(t, app.Stop(t.Context()))
	}
}

func TestTheSecondSQLiteFileIsAsPrivateAsTheFirst(t *testing.T) {
	db := emptyDatabase(t, servers.SQLite)
	var path string
	check(t, db.QueryRowContext(ann, "SELECT file FROM pragma_database_list WHERE name = 'main'").Scan(&path))
	check(t, os.Chmod(path, 0o600))
	node(t, use(db))
	if mode := must(os.Stat(path + "-weft")).Mode().Perm(); mode != 0o600 {
		t.Errorf("the file with evicted keys and lock names has mode %o, and the database 600", mode)
	}
}
