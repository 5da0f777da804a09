package data

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/tx"
)

func TestOnlySuccessCommits(t *testing.T) {
	each(t, func(w *world) {
		var log []string
		for id, m := range []method{w.Required, w.New, w.Nested} {
			log = nil
			w.run(call(m, w.add(id+1), hooks(&log, "success"), do(func() { equal(w, log, nil) })),
				ignoring(errBody, call(m, w.add(10), hooks(&log, "error"), fail)),
				recovering(call(m, w.add(11), hooks(&log, "panic"), explode)))
			var exiting sync.WaitGroup
			exiting.Go(func() { _ = m(w.ctx, steps(w.add(12), hooks(&log, "exit"), do(runtime.Goexit))) })
			exiting.Wait()
			equal(w, log, []string{"success committed", "error rolled back", "panic rolled back", "exit rolled back"})
		}
		w.holds(w.primary, 1, 2, 3)
	})
}

func TestJoinedWorkSharesTheOutcome(t *testing.T) {
	each(t, func(w *world) {
		inner := steps(call(w.Required, w.add(1)), call(w.Mandatory, w.add(2)), call(w.Nested, w.add(3)),
			do(func() { w.holds(w.primary) }))
		w.is(w.Required(w.ctx, steps(inner, fail)), errBody)
		w.run(call(w.Required, inner))
		w.holds(w.primary, 1, 2, 3)
	})
}

func TestIgnoredInnerFailureRollsBackWithAnError(t *testing.T) {
	each(t, func(w *world) {
		for _, inner := range []work{
			ignoring(errBody, call(w.Required, w.add(2), fail)),
			ignoring(errBody, call(w.Mandatory, fail)),
			recovering(call(w.Required, explode)),
		} {
			var log []string
			answer, err := w.Answer(w.ctx, steps(w.add(1), hooks(&log, "outer"), inner))
			if w.is(err, datasource.ErrRolledBack); answer != 0 {
				w.Errorf("the result %d has come with the error", answer)
			}
			equal(w, log, []string{"outer rolled back"})
		}
		w.holds(w.primary)
	})
}

func TestNewTransactionEndsByItself(t *testing.T) {
	each(t, func(w *world) {
		// SQLite has one writer at a time, so the outer one writes last.
		w.is(w.Required(w.ctx, steps(call(w.New, w.add(1)), w.add(2), fail)), errBody)
		w.run(call(w.Required, ignoring(errBody, call(w.New, w.add(3), fail)), w.add(4)))
		w.run(call(w.Required, w.set("mine"), call(w.New, w.at("primary")), w.at("mine")))
		w.holds(w.primary, 1, 4)
	})
}

func TestSavepointUndoesOnlyItsOwnWork(t *testing.T) {
	each(t, func(w *world) {
		var log []string
		w.run(call(w.Required, w.add(1),
			ignoring(nil, call(w.Nested, w.add(2), call(w.Nested, w.add(3), hooks(&log, "deep")), w.add(1))),
			recovering(call(w.Nested, w.add(4), explode)),
			ignoring(datasource.ErrRolledBack, call(w.Nested, w.add(5), ignoring(errBody, call(w.Required, fail)))),
			call(w.Nested, w.add(6), hooks(&log, "kept"), ignoring(errBody, call(w.Nested, w.add(7), fail))),
			w.add(8)))
		w.holds(w.primary, 1, 6, 8)
		equal(w, log, []string{"deep rolled back", "kept committed"})
	})
}

func TestSavepointNeverUndoesOthersWorkInSilence(t *testing.T) {
	each(t, func(w *world) {
		var outer context.Context
		meanwhile := do(func() { w.must(w.add(2)(outer)) }) // as another goroutine might
		w.is(w.Required(w.ctx, steps(capture(&outer), w.add(1), ignoring(errBody, call(w.Nested, meanwhile, fail)))),
			datasource.ErrRolledBack)
		w.holds(w.primary)
	})
}

func TestMandatoryAndNeverRefuse(t *testing.T) {
	each(t, func(w *world) {
		w.run(ignoring(tx.ErrNoTransaction, call(w.Mandatory, w.add(1))),
			call(w.Required,
				ignoring(tx.ErrInTransaction, call(w.Never, w.add(2))),
				call(w.OnOther, ignoring(tx.ErrNoTransaction, call(w.Mandatory, w.add(3))))),
			ignoring(errBody, call(w.Never, w.add(4), fail)))
		w.holds(w.primary, 4)
		w.holds(w.other)
	})
}

func TestReadOnlyIsEnforcedAndThenForgotten(t *testing.T) {
	each(t, func(w *world) {
		w.primary.SetMaxOpenConns(1)
		w.fails(w.ReadOnly(w.ctx, w.add(10)))
		w.fails(w.ReadOnly(w.ctx, call(w.Required, w.add(11))))
		w.fails(w.OnReplica(w.ctx, call(w.ReadOnly, w.add(12))))
		w.run(w.add(1), recovering(call(w.ReadOnly, explode)), w.add(2), call(w.ReadOnly, w.at("primary")), w.add(3))
		ctx, cancel := context.WithCancel(w.ctx)
		w.is(w.ReadOnly(ctx, do(cancel)), context.Canceled)
		w.run(w.add(4))
		w.holds(w.primary, 1, 2, 3, 4)
		w.holds(w.replica)
	})
}

func TestIsolationDecidesWhatATransactionSees(t *testing.T) {
	each(t, func(w *world) {
		elsewhere := func(body string) work { return do(func() { w.run(w.set(body)) }) }
		w.run(call(w.RepeatableRead, w.at("primary"), elsewhere("second"), w.at("primary")))
		if w.server.Kind() != servers.SQLite { // which is always serializable
			w.run(call(w.ReadCommitted, w.at("second"), elsewhere("third"), w.at("third")))
		}
	})
}

func TestJoiningCannotRaiseIsolation(t *testing.T) {
	each(t, func(w *world) {
		w.fails(w.Required(w.ctx, call(w.Serializable, w.add(1))))
		w.fails(w.ReadCommitted(w.ctx, call(w.RepeatableRead, w.add(2))))
		w.run(call(w.Serializable, call(w.Required, call(w.ReadCommitted, w.add(3)))))
		w.holds(w.primary, 3)
	})
}

func TestCancellationRollsBack(t *testing.T) {
	each(t, func(w *world) {
		var log []string
		ctx, cancel := context.WithCancel(w.ctx)
		w.is(w.Required(ctx, steps(w.add(1), hooks(&log, "work"), do(cancel))), context.Canceled)
		w.is(w.Required(ctx, hooks(&log, "too late")), context.Canceled)
		equal(w, log, []string{"work rolled back"})
		w.run(w.add(1)) // neither the row nor its lock is left
	})
}

func TestCommitThatTheDatabaseRefusesReachesTheCaller(t *testing.T) {
	each(t, func(w *world) {
		var log []string
		w.run(w.exec("CREATE TABLE tags (note bigint REFERENCES notes (id) DEFERRABLE INITIALLY DEFERRED)"))
		answer, err := w.Answer(w.ctx, steps(w.add(1), w.exec("INSERT INTO tags VALUES (404)"), hooks(&log, "work")))
		if w.fails(err); answer != 0 || errors.Is(err, datasource.ErrInDoubt) {
			w.Errorf("got %d and %v, want a plain refusal", answer, err)
		}
		equal(w, log, []string{"work rolled back"})
		w.holds(w.primary)
	}, servers.Postgres, servers.SQLite)
}

func TestCommitOnALostConnectionIsInDoubt(t *testing.T) {
	eachSQL(t, func(w *world) {
		var log []string
		proxy := servertest.Proxy(w, w.server.Addr())
		w.must(w.db.Add(datasource.Source{Name: "far", DB: servertest.Keep(w.other.Via(proxy.Addr()))(w).DB}))
		w.is(w.On(w.ctx, "far", call(w.Required, w.add(1), hooks(&log, "work"), do(proxy.Refuse))), datasource.ErrInDoubt)
		equal(w, log, []string{"work rolled back"})
		w.holds(w.other)
	}, servers.Postgres, servers.MySQL)
}

func TestSecondConnectionOfAnExhaustedPoolIsAnError(t *testing.T) {
	eachSQL(t, func(w *world) {
		w.primary.SetMaxOpenConns(1)
		w.is(w.Required(w.ctx, call(w.New)), datasource.ErrPoolExhausted)

		// A hook of another database's transaction runs while this one is open.
		for _, step := range []work{w.add(1), call(w.Required)} {
			var err error
			w.run(call(w.Required, call(w.OnOther, call(w.Required, later(weft.AfterCommit, &err, call(w.OnPrimary, step))))))
			w.is(err, datasource.ErrPoolExhausted)
		}

		// The primary stands in for a replica.
		w.must(w.db.RemoveReplica("replica", w.replica.DB))
		reads := call(w.OnReplica, call(w.ReadOnly, call(w.OnPrimary, w.at("primary"))))
		w.is(reads(w.ctx), datasource.ErrPoolExhausted)
		w.primary.SetMaxOpenConns(2)
		w.run(reads)

		// A transaction that is joined twice holds one connection.
		w.run(call(w.Required, call(w.OnOther, call(w.Required, call(w.OnPrimary, call(w.Required, call(w.New)))))))
	})
}

func TestHoldersOfEveryConnectionDoNotWaitForEachOther(t *testing.T) {
	eachSQL(t, func(w *world) {
		w.primary.SetMaxOpenConns(2)
		var holding sync.WaitGroup
		holding.Add(2)
		body := call(w.Required, do(holding.Done), do(holding.Wait), call(w.New))
		done := make(chan error)
		go func() { done <- body(w.ctx) }()
		w.is(errors.Join(body(w.ctx), <-done), datasource.ErrPoolExhausted)
	})
}

func TestHookMayOpenItsOwnTransaction(t *testing.T) {
	each(t, func(w *world) {
		w.primary.SetMaxOpenConns(1)
		var committed, rolledBack, undone error
		w.run(call(w.Required, w.add(1), later(weft.AfterCommit, &committed, call(w.Required, w.add(2))),
			ignoring(errBody, call(w.Nested, later(weft.AfterRollback, &undone, call(w.Required, w.add(3))), fail))),
			ignoring(errBody, call(w.Required, later(weft.AfterRollback, &rolledBack, call(w.Required, w.add(4))), fail)))
		w.must(errors.Join(committed, rolledBack, undone))
		w.holds(w.primary, 1, 2, 3, 4)
	})
}

func TestHooksPanicSparesTheCallerAndOtherHooks(t *testing.T) {
	each(t, func(w *world) {
		var log []string
		w.run(call(w.Required, w.add(1), later(weft.AfterCommit, new(error), explode), hooks(&log, "next")))
		equal(w, log, []string{"next committed"})
		w.holds(w.primary, 1)
	})
}

func TestHookFollowsTheTransactionThatItsMethodJoined(t *testing.T) {
	each(t, func(w *world) {
		var log []string
		w.is(w.Required(w.ctx, steps(call(w.OnOther, call(w.Required, hooks(&log, "other"),
			call(w.OnPrimary, call(w.Required, hooks(&log, "primary"))))), fail)), errBody)
		equal(w, log, []string{"other committed", "primary rolled back"})
	})
}
