package receipts

import (
	"context"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/tx"
)

func (n node) inTx(ctx context.Context, body work) error { return tx.Do(ctx, n.db, tx.Options{}, body) }

// record is work that makes a payment of 1 in a transaction, and then goes on.
func (n node) record(ref string, then work) work {
	return func(ctx context.Context) error {
		if _, err := n.Record(ctx, ref, 1, nil); err != nil || then == nil {
			return err
		}
		return then(ctx)
	}
}

func TestATransactionInARollbackHookDoesNotCommitTheResult(t *testing.T) {
	each(t, func(w *world) {
		n := w.node()
		w.fails(datasource.ErrRolledBack)(n.Pay(ann, "t1", 250, func(ctx context.Context) error {
			weft.AfterRollback(ctx, func(ctx context.Context) {
				w.must(n.inTx(ctx, func(ctx context.Context) error { _, err := n.sum(ctx); return err }))
			})
			w.is(n.inTx(ctx, fail), errBody) // which dooms the transaction, though the body succeeds
			return nil
		}))
		w.gives(250)(n.Pay(ann, "t1", 250, nil))
		w.once(n, "t1")
	})
}

func TestAKeyIsClaimedInEachDatabase(t *testing.T) {
	eachSQL(t, func(w *world) {
		other := servertest.Database(w, shared.Server(w, w.db.Kind))
		must(other.Exec("CREATE TABLE payments (token varchar(64), cents int)"))
		both := func(s *settings) { s.others = []datasource.Source{{Name: "other", DB: other.DB}} }
		a, b := w.node(both), w.node(both)
		w.gives(0)(a.Run(ann, "t1", func(ctx context.Context) error { return a.db.On(ctx, "other", a.record("t1", nil)) }))
		w.fails(dedupe.ErrDuplicate)(a.Around(ann, "t2", func(ctx context.Context) error {
			w.must(a.db.On(ctx, "other", a.record("t2", nil)))
			w.must(a.record("t2", nil)(ctx))
			_, err := b.Around(ann, "t2", b.record("t2", nil)) // which has no need of the other database
			return err
		}))
		equal(w, w.payments("t2"), 1)
	})
}

func TestAKeyLastsWhileItsCallGoesOn(t *testing.T) {
	each(t, func(w *world) {
		a, b := w.node(), w.node()
		w.gives(0)(a.Around(ann, "t1", a.record("t1", func(context.Context) error {
			time.Sleep(1500 * time.Millisecond) // past its window
			w.fails(dedupe.ErrDuplicate)(b.Around(ann, "t1", b.record("t1", nil)))
			return nil
		})))
		w.eventually("the window has passed", func() bool { _, err := b.Around(ann, "t1", b.record("t1", nil)); return err == nil })
	})
}

func TestAnEarlyTwinDoesNotSpoilTheReplay(t *testing.T) {
	each(t, func(w *world) {
		a, b := w.node(), w.node()
		w.gives(250)(a.PayInside(ann, "t1", 250, func(context.Context) error {
			w.fails(dedupe.ErrDuplicate)(b.PayInside(ann, "t1", 250, nil))
			return nil
		}))
		w.gives(250)(b.PayInside(ann, "t1", 250, nil))
	})
}

func TestACallThatASavepointHasUndoneCanBeRetriedInItsTransaction(t *testing.T) {
	each(t, func(w *world) {
		n := w.node()
		w.must(n.inTx(ann, func(ctx context.Context) error {
			w.is(tx.Do(ctx, n.db, tx.Options{Propagation: tx.Nested}, func(ctx context.Context) error {
				w.gives(250)(n.Pay(ctx, "t1", 250, nil))
				return errBody
			}), errBody)
			w.gives(250)(n.Pay(ctx, "t1", 250, nil))
			return nil
		}))
		w.gives(250)(w.node().Pay(ann, "t1", 250, nil))
		w.once(n, "t1")
	})
}

func TestAFailureSaysThatItsCallerHasCommittedItsWrite(t *testing.T) {
	each(t, func(w *world) {
		n := w.node()
		w.must(n.inTx(ann, func(ctx context.Context) error { w.fails(errBody)(n.PayBare(ctx, "t1", 250, fail)); return nil }))
		w.flush(n)
		equal(w, w.count("weft_audit WHERE error LIKE '%was committed%'"), 1)
	})
}

func TestAFailureIsRecordedAfterAnotherNodeHasDeliveredTheSuccess(t *testing.T) {
	eachSQL(t, func(w *world) {
		a, b := w.node(func(s *settings) { s.source.DB.SetMaxOpenConns(1) }), w.node()
		w.fails(errBody)(a.PayInside(ann, "t1", 250, func(ctx context.Context) error {
			// With its one connection in use, a cannot renew its receipt.
			return tx.Do(ctx, a.db, tx.Options{ReadOnly: true}, func(context.Context) error {
				w.eventually("b has delivered it", func() bool { return w.count("weft_receipt WHERE state = 3") == 1 })
				return errBody
			})
		}))
		w.flush(a)
		w.once(b, "t1")
		equal(w, w.records("t1", audit.StatusFailure), 1)
	})
}

func TestAWriteThatLooksLikeAReadHasItsReceipt(t *testing.T) {
	each(t, func(w *world) {
		w.exec(`CREATE TABLE prices AS SELECT 250 AS cents;
			CREATE FUNCTION pay(c int) RETURNS void LANGUAGE sql AS $$ INSERT INTO payments VALUES ('t1', c) $$`)
		w.beforeWrite.Store(new(func([]audit.Record) error { return errBody }))
		n := w.node()
		w.gives(0)(n.Run(ann, "t1", func(ctx context.Context) error {
			return n.exec(ctx, "SELECT pay(cents) FROM prices")
		}))
		equal(w, w.count("weft_receipt WHERE owed IS NOT NULL"), 1)
	}, servers.Postgres)
}

func TestARowThatAReplayHasLockedHoldsUpNoOther(t *testing.T) {
	each(t, func(w *world) {
		w.beforeWrite.Store(new(func([]audit.Record) error { return errBody }))
		a, b := w.node(), w.node()
		w.gives(1)(a.Pay(ann, "t1", 1, nil))
		w.gives(2)(a.Pay(ann, "t2", 1, nil))
		w.must(b.inTx(ann, func(ctx context.Context) error {
			w.gives(1)(b.Pay(ctx, "t1", 1, nil))
			w.beforeWrite.Store(nil)
			w.eventually("t2 is recorded", func() bool { return w.records("t2", audit.StatusSuccess) == 1 })
			return nil
		}))
	}, networked...)
}

func TestAReadOnSQLiteDoesNotWaitWithTheMarks(t *testing.T) {
	each(t, func(w *world) {
		locked := make(chan func() error, 1)
		n := w.node(func(s *settings) {
			s.afterWrite = func() { // another process begins to write between the delivery and its mark
				other := must(w.db.Begin())
				must(other.Exec("INSERT INTO payments VALUES ('other', 1)"))
				locked <- other.Rollback
			}
		})
		w.gives(250)(n.Pay(ann, "t1", 250, nil))
		unlock := <-locked
		defer func() { w.must(unlock()) }()
		for range 50 {
			ctx, cancel := context.WithTimeout(ann, 3*time.Second)
			_, err := n.sum(ctx)
			cancel()
			w.must(err)
			time.Sleep(10 * time.Millisecond)
		}
	}, servers.SQLite)
}
