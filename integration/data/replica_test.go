package data

import (
	"context"
	"maps"
	"testing"
	"time"

	"github.com/weft/weft/datasource"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/pgxsource"
)

// spread counts where six calls on a route go. Each stays where it began.
func (w *world) spread(route string, inside method) map[string]int {
	counts := map[string]int{}
	for range 6 {
		w.run(call(w.on(route), call(inside, func(ctx context.Context) error {
			name, err := w.notes.read(ctx, 0)
			counts[name]++
			return steps(func(context.Context) error { return err }, w.at(name))(ctx)
		})))
	}
	return counts
}

func (w *world) spreads(route string, want map[string]int) {
	w.Helper()
	for _, inside := range []method{w.Never, w.ReadOnly} {
		if got := w.spread(route, inside); !maps.Equal(got, want) {
			w.Fatalf("calls went to %v, want %v", got, want)
		}
	}
}

func (w *world) addReplica(name string, db *servers.Database) {
	if w.pgx != nil {
		w.must(w.pgx.Add(pgxsource.Source{Name: name, Pool: w.pgxPool(db), ReplicaOf: "primary"}))
		return
	}
	w.must(w.db.Add(datasource.Source{Name: name, DB: db.DB, ReplicaOf: "primary"}))
}

// proxied adds a replica to "pool" that can be made to fail.
func (w *world) proxied(name string) *servers.Proxy {
	proxy := servertest.Proxy(w, w.server.Addr())
	w.addReplica("pool", servertest.Keep(w.database(name).Via(proxy.Addr()))(w))
	return proxy
}

func TestReplicasAreBalancedAsTheyComeAndGo(t *testing.T) {
	eachSQL(t, func(w *world) {
		second := w.database("second")
		w.addReplica("replica", second)
		w.spreads("replica", map[string]int{"replica": 3, "second": 3})
		w.must(w.db.RemoveReplica("replica", w.replica.DB))
		w.spreads("replica", map[string]int{"second": 6})
		w.must(w.db.RemoveReplica("replica", second.DB))
		w.spreads("replica", map[string]int{"primary": 6})
	})
}

func TestReplicaThatIsDownIsPassedOverUntilItIsBack(t *testing.T) {
	each(t, func(w *world) {
		a, b := w.proxied("a"), w.proxied("b")
		w.spreads("pool", map[string]int{"a": 3, "b": 3})
		a.Refuse()
		w.spreads("pool", map[string]int{"b": 6})
		b.Refuse()
		w.spreads("pool", map[string]int{"primary": 6})
		a.Restore()
		w.eventually("it serves again", func() bool { return w.On(w.ctx, "pool", w.at("a")) == nil })
	}, servers.Postgres, servers.MySQL)
}

func TestReplicaThatHangsIsPassedOver(t *testing.T) {
	each(t, func(w *world) {
		proxy := w.proxied("a")
		defer proxy.Refuse()
		proxy.Hang()
		w.eventually("the primary serves", func() bool {
			ctx, cancel := context.WithTimeout(w.ctx, 200*time.Millisecond)
			defer cancel()
			return w.On(ctx, "pool", w.at("primary")) == nil
		})
	}, servers.Postgres)
}

func TestStatementsOwnErrorDoesNotMoveItToThePrimary(t *testing.T) {
	each(t, func(w *world) {
		w.must(execOn(w.replica, "INSERT INTO notes VALUES (1, 'taken')")(w.ctx))
		w.fails(w.OnReplica(w.ctx, w.add(1)))
		w.holds(w.primary)
		w.run(call(w.OnReplica, w.at("replica")))
	})
}

// streaming returns a world whose replica is a true one.
func streaming(t *testing.T) (*world, *servers.Replica) {
	t.Parallel()
	s := servertest.Start(t, servers.Postgres)
	replica := servertest.Replica(t, s)
	w := newWorld(t, s)
	w.replica = servertest.Keep(replica.Open(w.primary))(t)
	w.start()
	return w, replica
}

func TestStoppedStandbyIsPassedOverUntilItIsBack(t *testing.T) {
	w, replica := streaming(t)
	onStandby := func(ctx context.Context, _ int) (answer string, err error) {
		err = w.db.QueryRowContext(ctx, "SELECT pg_is_in_recovery()::text").Scan(&answer)
		return answer, err
	}
	w.run(call(w.OnReplica, gets(onStandby, 0, "true"), ignoring(nil, w.add(1)), call(w.Required, w.add(2))))
	w.holds(w.primary, 2)
	w.must(replica.Stop())
	w.run(call(w.OnReplica, gets(onStandby, 0, "false")))
	w.must(replica.Start())
	w.eventually("it serves again", func() bool { return w.OnReplica(w.ctx, gets(onStandby, 0, "true")) == nil })
}

func TestLaggingReplicaNeverRefillsTheCache(t *testing.T) {
	w, replica := streaming(t)
	all := func(want string) work {
		return steps(gets(w.notes.FromReplica, 0, want), gets(w.notes.FromSnapshot, 0, want),
			call(w.OnReplica, gets(w.notes.Get, 0, want)))
	}
	w.run(all("primary"))
	w.must(replica.Pause())
	w.run(call(w.change, call(w.Required, w.set("new"))),
		call(w.OnReplica, w.at("primary")), // it does lag
		// A transaction on the replica sees the old row, and keeps it to itself.
		call(w.OnReplica, call(w.ReadOnly, gets(w.notes.Get, 0, "primary"))),
		all("new"),
		gets(w.notes.PerhapsStale, 0, "primary"))
	w.must(replica.Resume())
	w.run(call(w.OnReplica, w.at("new")))
}
