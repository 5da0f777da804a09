package data

import (
	"context"
	"testing"

	"github.com/weft/weft/datasource"
	"github.com/weft/weft/integration/servers"
)

// change is a method that evicts row 0.
func (w *world) change(ctx context.Context, body work) error { return w.notes.Change(ctx, 0, body) }

// save puts row 0.
func (w *world) save(body string) work {
	return func(ctx context.Context) error {
		_, err := w.notes.Save(ctx, 0, body, w.set(body))
		return err
	}
}

func (w *world) cached(want string) work { return gets(w.notes.Get, 0, want) }

// hit is a step that must not read a database.
func (w *world) hit(step work) work {
	return func(ctx context.Context) error {
		before := w.notes.loads.Load()
		err := step(ctx)
		if w.notes.loads.Load() != before {
			w.Error("a hit was wanted, and the database was read")
		}
		return err
	}
}

// elsewhere runs a step for a caller that has no route or transaction.
func (w *world) elsewhere(step work) work { return func(context.Context) error { return step(w.ctx) } }

func TestDatabasesShareNoEntryAndOneEvictionReachesAll(t *testing.T) {
	each(t, func(w *world) {
		both := func(primary, other string) work { return steps(w.cached(primary), call(w.OnOther, w.cached(other))) }
		w.run(both("primary", "other"), w.hit(both("primary", "other")),
			w.hit(call(w.OnReplica, w.cached("primary"))), w.hit(call(w.OnOther, call(w.OnPrimary, w.cached("primary")))),
			call(w.OnOther, w.set("b")), call(w.change, w.set("a")), both("a", "b"))
	})
}

func TestDatabaseChosenByExpressionKeepsItsOwnEntries(t *testing.T) {
	each(t, func(w *world) {
		from := func(source string) work {
			atHome := func(get getter) work {
				return func(ctx context.Context) error {
					return gets(get, 0, source)(context.WithValue(ctx, homeKey{}, source))
				}
			}
			return steps(atHome(w.notes.FromHome), atHome(w.notes.ViaHome),
				gets(func(ctx context.Context, id int) (string, error) { return w.notes.From(ctx, source, id) }, 0, source))
		}
		w.run(from("primary"), from("other"), w.hit(from("primary")), w.hit(from("other")))
	})
}

func TestRemovedSourceIsNotServedFromTheCache(t *testing.T) {
	each(t, func(w *world) {
		read := gets(func(ctx context.Context, id int) (string, error) { return w.notes.From(ctx, "other", id) }, 0, "other")
		ended, cancel := context.WithCancel(w.ctx)
		cancel()
		w.run(call(w.OnOther, do(func() { w.is(w.db.Remove(ended, "other"), context.Canceled) }), read))
		w.is(read(w.ctx), datasource.ErrUnknownSource)
	}, servers.SQLite)
}

func TestEvictionWaitsForTheOutermostCommit(t *testing.T) {
	each(t, func(w *world) {
		w.run(w.cached("primary"),
			call(w.Required, call(w.change, call(w.Required, w.set("new"))),
				w.cached("new"), w.hit(w.elsewhere(w.cached("primary")))),
			w.cached("new"))
	})
}

func TestRollbackLeavesTheCacheAsItWas(t *testing.T) {
	each(t, func(w *world) {
		dirty := ignoring(errBody, call(w.Required, call(w.change, w.set("dirty")), w.cached("dirty"), w.save("put"), fail))
		w.run(dirty, w.cached("primary"), dirty, w.hit(w.cached("primary")))
	})
}

func TestSavepointDecidesItsEvictionsAndPuts(t *testing.T) {
	each(t, func(w *world) {
		w.run(w.cached("primary"),
			call(w.Required, ignoring(errBody, call(w.Nested, call(w.change, w.set("undone")), w.save("put"), fail))),
			w.hit(w.cached("primary")),
			call(w.Required, call(w.Nested, call(w.change, w.set("kept"))), w.hit(w.elsewhere(w.cached("primary")))),
			w.cached("kept"))
	})
}

func TestWriteThatSurvivesARollbackStillEvicts(t *testing.T) {
	each(t, func(w *world) {
		for name, write := range map[string]func(body string) work{
			"evict": func(body string) work { return call(w.change, call(w.New, w.set(body))) },
			"put": func(body string) work {
				return func(ctx context.Context) error {
					_, err := w.notes.Save(ctx, 0, body, call(w.New, w.set(body)))
					return err
				}
			},
			"failed": func(body string) work { return ignoring(errBody, call(w.change, call(w.New, w.set(body)), fail)) },
		} {
			w.run(call(w.change, w.set("old")), w.cached("old"),
				ignoring(errBody, call(w.Required, write(name), w.elsewhere(w.cached(name)), fail)), w.cached(name))
		}
		w.run(call(w.OnOther, w.cached("other")),
			ignoring(errBody, call(w.Required, call(w.change, call(w.OnOther, w.set("alone"))), fail)),
			call(w.OnOther, w.cached("alone")),
			ignoring(errBody, call(w.Required, call(w.OnOther, w.save("saved")), fail)),
			call(w.OnOther, w.cached("saved")))
	})
}

func TestEvictionFollowsTheDatabaseThatWasWritten(t *testing.T) {
	each(t, func(w *world) {
		// The innermost transaction commits first, but the write is in the outer one.
		w.run(call(w.Required,
			call(w.OnOther, call(w.Required, call(w.change, call(w.OnPrimary, w.set("new"))))),
			w.elsewhere(w.cached("primary"))),
			w.cached("new"))
	})
}

func TestRefreshRunsWithTheEntrysTenantAndDatabase(t *testing.T) {
	each(t, func(w *world) {
		read := func(tenant string, route method, want string) work {
			return as(tenant, call(route, gets(w.notes.Refreshed, 0, tenant+":"+want)))
		}
		w.run(read("ann", w.OnOther, "other"), read("bob", w.OnReplica, "primary"),
			call(w.OnOther, w.set("a")), w.set("b"))
		w.eventually("both are refreshed", func() bool {
			return steps(read("ann", w.OnOther, "a"), read("bob", w.OnReplica, "b"))(w.ctx) == nil
		})
	})
}
