package receipts

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/console"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/receipt"
	"github.com/weft/weft/store/sqlstore"
	"github.com/weft/weft/tx"
)

// failFor makes the sink fail each batch that holds a record about the token.
func (w *world) failFor(token string, err error) {
	w.beforeWrite.Store(new(func(batch []audit.Record) error {
		if slices.ContainsFunc(batch, func(r audit.Record) bool { return strings.Contains(r.Args, token) }) {
			return err
		}
		return nil
	}))
}

func TestATransactionWritesOneReceiptOrNone(t *testing.T) {
	each(t, func(w *world) {
		n := w.node(w.redis())
		w.failFor("", errBody) // which keeps the rows
		must(n.Record(ann, "owes nothing", 1, nil))
		w.fails(errBody)(n.Pay(ann, "rolled back", 1, fail))
		equal(w, w.count("weft_receipt"), 0)
		must(n.Pay(ann, "t1", 1, nil))
		equal(w, w.count("weft_receipt"), 1)
		w.beforeWrite.Store(nil)
	})
}

func TestDeliveredAndExpiredRowsAreDeleted(t *testing.T) {
	each(t, func(w *world) {
		n := w.node()
		recorder := must(audit.New(n.app, audit.Operation{}))
		for i := range 100 {
			must(n.Tip(ann, fmt.Sprint("t", i), nil))
			must(audit.Do(ann, recorder, nil, func(ctx context.Context) (payment, error) { return n.Record(ctx, "x", 1, nil) }))
		}
		w.eventually("the table is empty", func() bool { return w.count("weft_receipt") == 0 })
		equal(w, w.count("weft_audit WHERE status = 0 AND result <> ''"), 200)
	})
}

func TestALargeTransactionIsRecordedWhole(t *testing.T) {
	each(t, func(w *world) {
		n := w.node()
		recorder, text := must(audit.New(n.app, audit.Operation{})), strings.Repeat("名 ", 1500)
		must(n.Record(ann, "x", 1, func(ctx context.Context) error {
			for range 300 {
				must(audit.Do(ctx, recorder, text, func(context.Context) (int, error) { return 1, nil }))
			}
			return nil
		}))
		w.flush(n)
		equal(w, w.count("weft_audit WHERE status = 0"), 300)
	})
}

func TestTheTableHoldsNoSecretAndNoResultInTheClear(t *testing.T) {
	each(t, func(w *world) {
		n := w.node()
		w.failFor("", errBody)
		recorder := must(audit.New(n.app, audit.Operation{Title: "Pay"}))
		replayer := must(dedupe.NewReplayer[string](must(dedupe.New(n.app, dedupe.Config{Name: "pay"}))))
		must(audit.Do(ann, recorder, map[string]string{"password": "hunter22"}, func(ctx context.Context) (string, error) {
			return replayer.Do(ctx, dedupe.Submission{Key: "hunter22"}, func(ctx context.Context) (string, error) {
				_, err := n.Record(ctx, "x", 1, nil)
				return "for hunter22", err
			})
		}))
		var record, owed []byte
		w.must(w.db.QueryRow("SELECT record, owed FROM weft_receipt").Scan(&record, &owed))
		if all := string(record) + string(owed); strings.Contains(all, "hunter22") || !strings.Contains(all, "Pay") {
			w.Errorf("the row holds %q", all)
		}
		w.beforeWrite.Store(nil)
	})
}

func TestARowThatCannotBeDeliveredHoldsUpNoOtherAndIsShown(t *testing.T) {
	t.Parallel()
	for name, cause := range map[string]error{"refused": fmt.Errorf("%w: too long", audit.ErrRefused), "retrying": errBody} {
		t.Run(name, func(t *testing.T) {
			each(t, func(w *world) {
				n := w.node()
				w.failFor(`"cents":13`, cause)
				w.must(tx.Do(ann, n.db, tx.Options{}, func(ctx context.Context) error {
					must(n.Pay(ctx, "t13", 13, nil))
					must(n.Pay(ctx, "t14", 14, nil))
					return nil
				}))
				for cents := range 13 {
					must(n.Pay(ann, fmt.Sprint("t", cents), cents, nil))
				}
				w.eventually("the others are delivered", func() bool { return w.count("weft_audit") == 14 })
				monitor := must(console.New(n.app, console.Config{Authorize: func(*http.Request) (console.Grant, error) { return console.Grant{Access: console.Act}, nil }}))
				w.eventually("it is shown and counted", func() bool {
					response := httptest.NewRecorder()
					monitor.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/weft/datasources.json", nil))
					var page struct {
						Receipts struct{ Rows []struct{ Error string } }
					}
					w.must(json.Unmarshal(response.Body.Bytes(), &page))
					return len(page.Receipts.Rows) == 1 && strings.Contains(page.Receipts.Rows[0].Error, cause.Error()) &&
						slices.Contains(n.app.Readings(), weft.Reading{Series: weft.Series{Metric: "receipt.waiting", Case: name}, Value: 1, Gauge: true})
				})
				w.beforeWrite.Store(nil)
				w.eventually("it is delivered", func() bool { return w.count("weft_audit") == 15 })
			})
		})
	}
}

func TestADamagedRowIsKeptAndShown(t *testing.T) {
	each(t, func(w *world) {
		n := w.node()
		w.failFor("", errBody)
		must(n.Pay(ann, "t1", 1, nil))
		w.eventually("it has failed", func() bool { return w.count("weft_receipt WHERE state = 1") == 1 })
		w.exec("UPDATE weft_receipt SET owed = record")
		w.eventually("it is refused", func() bool { return receipt.Of(n.app).Stats().Refused == 1 })
		w.beforeWrite.Store(nil)
		equal(w, w.count("weft_receipt WHERE owed = record AND error LIKE '%later version%'"), 1)
	})
}

func TestACallThatRunsOnAfterItsCommitKeepsItsReceipt(t *testing.T) {
	each(t, func(w *world) {
		a, b := w.node(), w.node()
		w.gives(1)(a.PayInside(ann, "t1", 1, func(context.Context) error {
			var first int64
			w.must(w.db.QueryRow("SELECT due FROM weft_receipt").Scan(&first))
			w.eventually("a lease has passed", func() bool { return w.count(fmt.Sprint("weft_receipt WHERE due > ", first+7e6)) == 1 })
			return nil
		}))
		w.once(b, "t1")
		equal(w, w.count("weft_audit WHERE result LIKE '%Balance%'"), 1)
	})
}

func TestAnEntryOfYourOwnIsDeliveredOnlyAfterACommit(t *testing.T) {
	each(t, func(w *world) {
		n := w.node()
		outbox := receipt.Of(n.app)
		var got atomic.Pointer[string]
		w.must(outbox.Handle("mail1", func(_ context.Context, entries [][]byte) error {
			got.Store(new(fmt.Sprintf("%s", entries)))
			return nil
		}))
		equal(w, outbox.Add(ann, "mail1", []byte("outside")), false)
		mail := func(text string, result error) work {
			return func(ctx context.Context) error { equal(w, outbox.Add(ctx, "mail1", []byte(text)), true); return result }
		}
		w.is(tx.Do(ann, n.db, tx.Options{}, mail("rolled back", errBody)), errBody)
		w.must(tx.Do(ann, n.db, tx.Options{}, func(ctx context.Context) error {
			w.is(tx.Do(ctx, n.db, tx.Options{Propagation: tx.Nested}, mail("undone", errBody)), errBody)
			return tx.Do(ctx, n.db, tx.Options{Propagation: tx.Nested}, mail("sent", nil))
		}))
		w.flush(n)
		equal(w, *got.Load(), "[sent]")
	})
}

func TestAToolWithOnlyTheAuditTableDeliversWhatADeadNodeLeft(t *testing.T) {
	each(t, func(w *world) {
		w.kill(beforeDelivery)
		table := must(sqlstore.NewAudit(sqlstore.Config{DB: w.db.DB, Dialect: w.db.Kind.Dialect()}, w.name))
		app := must(weft.New(w.name, audit.Use(audit.Config{Sink: table})))
		w.once(node{trail: must(audit.Of(app))}, "t1")
		w.must(app.Stop(w.Context()))
	})
}

func TestWithoutAFolderARecordIsInTheDatabaseWhenItsCallReturns(t *testing.T) {
	each(t, func(w *world) {
		n := w.node(func(s *settings) { s.dir = "" })
		w.gives(1)(n.PayBare(ann, "t1", 1, nil))
		w.fails(errBody)(n.Pay(ann, "t2", 1, fail))
		equal(w, w.count("weft_audit"), 2)

		w.failFor("", errBody)
		w.gives(2)(n.PayBare(ann, "t3", 1, nil)) // work that has begun does not fail for it
		w.fails(weft.Unavailable)(n.PayBare(ann, "t4", 1, nil))
		w.gives(3)(n.Pay(ann, "t5", 1, nil))
		w.beforeWrite.Store(nil)
		w.once(n, "t3")
		w.once(n, "t5")
		w.gives(4)(n.PayBare(ann, "t4", 1, nil))
	})
}

func TestASourceThatIsAddedOrEmptiedGetsItsTable(t *testing.T) {
	each(t, func(w *world) {
		n, tenant := w.node(), servertest.Database(w, shared.Server(w, w.db.Kind))
		w.must(n.db.Add(datasource.Source{Name: "tenant", DB: tenant.DB}))
		must(tenant.Exec("SELECT * FROM weft_receipt"))
		w.must(n.db.Remove(w.Context(), "tenant"))

		w.exec("DROP TABLE weft_receipt")
		w.eventually("it is there again", func() bool { _, err := n.Pay(ann, "t1", 1, nil); return err == nil })
		w.once(n, "t1")
	})
}

func TestANewerTableFailsStart(t *testing.T) {
	each(t, func(w *world) {
		w.exec("INSERT INTO weft_schema VALUES ('receipt', 2)")
		_, err := newNode(w.settings())
		w.is(err, sqlstore.ErrNewerSchema)
	})
}

func TestStartGivesTheStatementsToAnAccountThatMayNotCreateTheTable(t *testing.T) {
	eachSQL(t, func(w *world) {
		user, dsn := "u"+w.db.Name, ""
		w.exec("CREATE USER " + user + " PASSWORD 'p'")
		w.exec("GRANT SELECT, INSERT ON payments, weft_schema TO " + user)
		_, rest, _ := strings.Cut(w.db.DSN, "@")
		dsn = "postgres://" + user + ":p@" + rest
		limited := func(s *settings) { s.source.DB = servertest.Keep(sql.Open("pgx", dsn))(w) }
		script := must(receipt.Schema(w.db.Kind.Dialect()))
		for _, fix := range []string{script, "GRANT SELECT, INSERT, UPDATE, DELETE ON weft_receipt TO " + user} {
			if _, err := newNode(w.settings(limited)); err == nil || !strings.Contains(err.Error(), script) || !strings.Contains(err.Error(), "NoReceipts") {
				w.Fatalf("got %v, want the statements", err)
			}
			w.exec(fix)
		}
		n := w.node(limited)
		w.gives(1)(n.Pay(ann, "t1", 1, nil))
		w.once(n, "t1")
	}, servers.Postgres)
}

func TestWithoutAFolderOrReceiptsATransactionNeedsTheSink(t *testing.T) {
	each(t, func(w *world) {
		n := w.node(func(s *settings) { s.dir, s.source.NoReceipts = "", true })
		w.beforeWrite.Store(new(func([]audit.Record) error { return errBody }))
		w.gives(1)(n.Pay(ann, "t1", 1, nil))
		w.fails(weft.Unavailable)(n.Pay(ann, "t2", 1, nil))
		w.beforeWrite.Store(nil)
		w.once(n, "t1")
	}, servers.SQLite)
}
