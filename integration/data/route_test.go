package data

import (
	"context"
	"errors"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/integration/servers"
)

func TestRouteEndsWithItsMethod(t *testing.T) {
	each(t, func(w *world) {
		w.run(w.at("primary"),
			call(w.OnOther, w.at("other"),
				call(w.OnReplica, w.at("replica")), w.at("other"),
				recovering(call(w.OnPrimary, w.at("primary"), explode)), w.at("other")),
			w.at("primary"))
	})
}

func TestUnknownSourceRunsNothing(t *testing.T) {
	each(t, func(w *world) {
		for _, name := range []string{"nowhere", "", "PRIMARY"} {
			w.is(w.On(w.ctx, name, w.add(1)), datasource.ErrUnknownSource)
		}
		w.is(w.OnTenant(w.ctx, w.add(1)), datasource.ErrUnknownSource)
		w.holds(w.primary)
	})
}

func TestRouteIgnoresTheStatementsText(t *testing.T) {
	each(t, func(w *world) {
		w.run(call(w.OnReplica, w.add(1)), w.at("primary"))
		w.holds(w.replica, 1)
		w.holds(w.primary)
	})
}

func TestTransactionNeverTakesAnotherDatabasesWork(t *testing.T) {
	each(t, func(w *world) {
		w.is(w.Required(w.ctx, steps(w.add(1),
			call(w.OnOther, w.at("other"), w.add(2),
				call(w.Required, w.add(3), call(w.OnPrimary, w.add(4), call(w.Mandatory, w.add(5))))),
			fail)), errBody)
		w.holds(w.primary)
		w.holds(w.other, 2, 3)
	})
}

func TestReplicaReadInATransactionUsesIt(t *testing.T) {
	each(t, func(w *world) {
		w.run(call(w.Required, w.set("mine"), call(w.OnReplica, w.at("mine"), call(w.ReadOnly, w.at("mine")))))
		w.run(call(w.OnOther, call(w.Required, call(w.OnReplica, w.at("replica")))))
	})
}

func TestWritingTransactionUnderAReplicaRouteGoesToThePrimary(t *testing.T) {
	each(t, func(w *world) {
		w.run(call(w.OnReplica,
			call(w.Required, w.at("primary"), w.add(1)),
			call(w.ReadOnly, w.at("replica"), call(w.Required, w.add(2)), call(w.OnPrimary, w.at("primary")))))
		w.holds(w.primary, 1, 2)
		w.holds(w.replica)
	})
}

func TestEachTenantHasItsDatabase(t *testing.T) {
	each(t, func(w *world) {
		done := make(chan error)
		for id, name := range map[int]string{1: "primary", 2: "other"} {
			go func() { done <- as(name, call(w.OnTenant, call(w.Required, w.at(name), w.add(id))))(w.ctx) }()
		}
		w.must(errors.Join(<-done, <-done))
		w.holds(w.primary, 1)
		w.holds(w.other, 2)
	})
}

func TestDetachedWorkKeepsTheRouteButNotTheTransaction(t *testing.T) {
	each(t, func(w *world) {
		var inside context.Context
		w.is(w.OnOther(w.ctx, call(w.Required, capture(&inside), fail)), errBody)
		w.fails(w.add(1)(inside))
		w.must(w.add(2)(weft.Detach(inside)))
		w.holds(w.other, 2)
	})
}

func TestAnEnvelopeKeepsTheRouteButNotTheTransaction(t *testing.T) {
	eachSQL(t, func(w *world) {
		var inside context.Context
		w.is(w.OnOther(w.ctx, call(w.Required, capture(&inside), fail)), errBody)
		envelope := w.app.Capture(inside)
		w.calls = calls{}
		w.start() // another process
		opened, err := w.app.Restore(w.ctx, envelope)
		w.must(err)
		w.must(w.add(2)(opened))
		w.holds(w.other, 2)

		w.must(w.db.Remove(w.ctx, "other"))
		_, err = w.app.Restore(w.ctx, envelope)
		w.is(err, datasource.ErrUnknownSource)
	})
}

func TestRemovedSourceFinishesItsWorkAndRefusesMore(t *testing.T) {
	eachSQL(t, func(w *world) {
		added := w.database("added")
		w.must(w.db.Add(datasource.Source{Name: "added", DB: added.DB}))
		removed := make(chan error, 1)
		var inside context.Context
		w.run(call(w.on("added"), capture(&inside), call(w.Required, w.add(1), do(func() {
			go func() { removed <- w.db.Remove(w.ctx, "added") }()
			w.eventually("new work is refused", func() bool {
				return errors.Is(w.On(w.ctx, "added", steps()), datasource.ErrUnknownSource)
			})
		}), call(w.on("added"), w.add(2))), call(w.Required, w.add(3)), do(func() {
			if len(removed) > 0 {
				w.Error("Remove has not waited")
			}
		})))
		w.must(<-removed)
		w.is(w.add(4)(weft.Detach(inside)), datasource.ErrUnknownSource)
		w.holds(added, 1, 2, 3)
		w.holds(w.primary)

		w.must(w.db.Add(datasource.Source{Name: "added", DB: added.DB}))
		w.run(call(w.on("added"), w.at("added")))
	})
}

func TestRemoveGivesUpWithItsContext(t *testing.T) {
	each(t, func(w *world) {
		ended, cancel := context.WithCancel(w.ctx)
		cancel()
		w.run(call(w.OnOther, do(func() { w.is(w.db.Remove(ended, "other"), context.Canceled) }), w.at("other")))
		w.is(w.OnOther(w.ctx, steps()), datasource.ErrUnknownSource)
	}, servers.SQLite)
}
