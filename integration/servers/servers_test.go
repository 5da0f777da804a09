package servers_test

import (
	"context"
	"testing"
	"time"

	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func exec(t *testing.T, db *servers.Database, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		_, err := db.Exec(statement)
		must(t, err)
	}
}

func wantRows(t *testing.T, db *servers.Database, want int) {
	t.Helper()
	var got int
	must(t, db.QueryRow("SELECT count(*) FROM t").Scan(&got))
	if got != want {
		t.Fatalf("%d rows, want %d", got, want)
	}
}

func TestDatabasesAreSeparateAndOutliveARestart(t *testing.T) {
	for _, kind := range servers.Kinds() {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			s := servertest.Start(t, kind)
			a, b := servertest.Database(t, s), servertest.Database(t, s)
			exec(t, a, "CREATE TABLE t (n int)", "INSERT INTO t VALUES (1)")
			exec(t, b, "CREATE TABLE t (n int)")
			wantRows(t, b, 0)
			must(t, s.Stop())
			if kind != servers.SQLite && b.Ping() == nil {
				t.Error("a stopped server answers")
			}
			must(t, s.Start())
			wantRows(t, servertest.Keep(a.Reopen())(t), 1)
		})
	}
}

func TestPausedReplicaLags(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servers.Postgres)
	replica := servertest.Replica(t, s)
	primary := servertest.Database(t, s)
	exec(t, primary, "CREATE TABLE t (n int)")
	standby := servertest.Keep(replica.Open(primary))(t)
	must(t, replica.Pause())
	exec(t, primary, "INSERT INTO t VALUES (1)")
	wantRows(t, standby, 0)
	must(t, replica.Resume())
	wantRows(t, standby, 1)

	must(t, replica.Stop())
	exec(t, primary, "INSERT INTO t VALUES (2)")
	must(t, replica.Start())
	wantRows(t, servertest.Keep(replica.Open(primary))(t), 2)
}

func TestProxyFailsOnRequestAndRecovers(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servers.Postgres)
	proxy := servertest.Proxy(t, s.Addr())
	db := servertest.Keep(servertest.Database(t, s).Via(proxy.Addr()))(t)
	for name, fault := range map[string]func(){
		"Cut": proxy.Cut, "Refuse": proxy.Refuse, "Hang": proxy.Hang, "Delay": func() { proxy.Delay(time.Hour) },
	} {
		conn, err := db.Conn(t.Context())
		must(t, err)
		must(t, conn.PingContext(t.Context()))
		fault()
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		if conn.PingContext(ctx) == nil {
			t.Errorf("%s spares an open connection", name)
		}
		if name != "Cut" && db.PingContext(ctx) == nil {
			t.Errorf("%s spares a new connection", name)
		}
		cancel()
		conn.Close()
		proxy.Restore()
	}
	must(t, db.Ping())
}
