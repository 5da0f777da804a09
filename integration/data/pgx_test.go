package data

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/integration/data/sqlc/native"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/pgxsource"
	"github.com/weft/weft/store/sqlstore"
	"github.com/weft/weft/wefttest"
)

func TestSqlcsPgxModeFollowsRouteAndTransaction(t *testing.T) {
	t.Parallel()
	w := onPgx(t)
	w.followsRouteAndTransaction(sqlcLibrary(native.New(w.pgx)))
}

func TestBatchesAndCopyFollowRouteAndTransaction(t *testing.T) {
	t.Parallel()
	for name, add := range map[string]func(context.Context, *native.Queries, int64, string) error{
		"batch": func(ctx context.Context, q *native.Queries, id int64, body string) (err error) {
			q.AddNotes(ctx, []native.AddNotesParams{{ID: -id, Body: body}, {ID: id, Body: body}}).Exec(func(_ int, e error) { err = errors.Join(err, e) })
			return err
		},
		"COPY": func(ctx context.Context, q *native.Queries, id int64, body string) error {
			_, err := q.LoadNotes(ctx, []native.LoadNotesParams{{ID: -id, Body: body}, {ID: id, Body: body}})
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := onPgx(t)
			q := native.New(w.pgx)
			get := func(ctx context.Context, id int64) (body string, err error) {
				q.GetNotes(ctx, []int64{id}).QueryRow(func(_ int, b string, e error) { body, err = b, e })
				return body, err
			}
			w.followsRouteAndTransaction(library{func(ctx context.Context, id int64, body string) error { return add(ctx, q, id, body) }, get, q.ListNotes})

			// A method that has written evicts, even if it then fails.
			write := func(ctx context.Context) error { return add(ctx, q, 7, "x") }
			w.run(w.cached("primary"), execOn(w.primary, "UPDATE notes SET body = 'new' WHERE id = 0"), w.cached("primary"),
				ignoring(errBody, call(w.change, write, fail)), w.cached("new"))
		})
	}
}

func TestPgxsOwnTransactionDecidesAnEviction(t *testing.T) {
	t.Parallel()
	w := onPgx(t)
	change := func(body string, result error) work {
		return func(ctx context.Context) error {
			return pgx.BeginFunc(ctx, w.pgx, func(tx pgx.Tx) error {
				w.run(call(w.change, func(ctx context.Context) error {
					_, err := tx.Exec(ctx, "UPDATE notes SET body = $1 WHERE id = 0", body)
					return err
				}), w.cached("primary"))
				return result
			})
		}
	}
	w.run(w.cached("primary"), ignoring(errBody, change("undone", errBody)), w.cached("primary"), change("new", nil), w.cached("new"))
}

func TestPgxsOwnTransactionsNest(t *testing.T) {
	t.Parallel()
	w := onPgx(t)
	add := func(ctx context.Context, tx pgx.Tx, id int64) error {
		return native.New(w.pgx).WithTx(tx).AddNote(ctx, native.AddNoteParams{ID: id})
	}
	own := func(id int64, result error) work {
		return func(ctx context.Context) error {
			return pgx.BeginFunc(ctx, w.pgx, func(tx pgx.Tx) error {
				w.must(add(ctx, tx, id))
				w.fails(pgx.BeginFunc(ctx, tx, func(tx pgx.Tx) error { return errors.Join(add(ctx, tx, 99), add(ctx, tx, id)) }))
				return result
			})
		}
	}
	w.run(own(1, nil), ignoring(errBody, own(2, errBody)),
		call(w.Required, own(3, nil), ignoring(errBody, own(4, errBody))),
		ignoring(errBody, call(w.Required, own(5, nil), fail)))
	w.holds(w.primary, 1, 3)

	tx, err := w.pgx.BeginTx(w.ctx, pgx.TxOptions{AccessMode: pgx.ReadOnly})
	w.must(err)
	w.fails(add(w.ctx, tx, 6))
	w.is(tx.Commit(w.ctx), datasource.ErrRolledBack)
	w.is(tx.Rollback(w.ctx), pgx.ErrTxClosed)
	w.is(add(w.ctx, tx, 6), pgx.ErrTxClosed)
}

func TestPgxGivesItsOwnErrorsAndResults(t *testing.T) {
	t.Parallel()
	w := onPgx(t)
	for _, inside := range []method{w.Never, w.Required} {
		w.run(ignoring(errBody, call(inside, func(ctx context.Context) error {
			w.is(w.pgx.QueryRow(ctx, "SELECT 1 WHERE false").Scan(new(int)), pgx.ErrNoRows)
			rows, _ := w.pgx.Query(ctx, "SELECT generate_series(1, @n)", pgx.NamedArgs{"n": 3})
			numbers, err := pgx.CollectRows(rows, pgx.RowTo[int])
			w.must(err)
			equal(w, numbers, []int{1, 2, 3})

			rows, _ = w.pgx.Query(ctx, "INSERT INTO notes VALUES (0, '') RETURNING id")
			_, err = pgx.CollectRows(rows, pgx.RowTo[int])
			if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != "23505" {
				t.Errorf("got %v, want a duplicate key", err)
			}
			return errBody
		})))
	}
	w.run(call(w.Required, w.add(1), func(ctx context.Context) error {
		_, err := w.pgx.Query(ctx, "SELECT generate_series(1, 9)") //nolint:sqlclosecheck // the commit must do it
		w.fails(w.add(2)(ctx))
		return err
	}))
	w.holds(w.primary, 1)
}

func TestNoStatementLeavesAPgxTransactionInSilence(t *testing.T) {
	t.Parallel()
	w := onPgx(t)
	var batch pgx.Batch
	batch.BeginTx(pgx.TxOptions{})
	batch.Queue("INSERT INTO notes VALUES (1, '')")
	w.fails(w.pgx.SendBatch(w.ctx, &batch).Close())
	w.fails(w.Required(w.ctx, func(ctx context.Context) error {
		_, err := w.db.SQL().ExecContext(ctx, "INSERT INTO notes VALUES (2, '')")
		return err
	}))
	var ended context.Context
	w.run(call(w.Required, capture(&ended)))
	rows, err := w.pgx.Query(ended, "INSERT INTO notes VALUES (3, '') RETURNING id")
	if err == nil || rows.Next() || rows.Err() == nil {
		t.Errorf("a statement after the commit gave %v", err)
	}
	rows.Close()
	w.holds(w.primary)
}

func TestAnExhaustedPgxPoolIsAnErrorUntilItIsRemoved(t *testing.T) {
	t.Parallel()
	w := onPgx(t)
	config := servertest.PgxPool(w, w.other).Config()
	config.MaxConns = 1
	pool, err := pgxpool.NewWithConfig(w.ctx, config)
	w.must(err)
	defer pool.Close()
	w.must(w.pgx.Add(pgxsource.Source{Name: "small", Pool: pool}))
	w.run(call(w.on("small"), call(w.Required, w.add(1)), ignoring(datasource.ErrPoolExhausted, call(w.Required, call(w.New)))))
	w.must(w.pgx.Remove(w.ctx, "small"))
	w.fails(w.On(w.ctx, "small", w.add(2)))
	w.holds(w.other, 1)
}

func TestSqlstoreRunsOnTheSamePgxPool(t *testing.T) {
	t.Parallel()
	w := onPgx(t)
	pool := w.pgxPool(w.other)
	handle := servertest.Keep(stdlib.OpenDBFromPool(pool), nil)(t)
	app := wefttest.New(t, sqlstore.Locks(sqlstore.Config{DB: handle, Dialect: dialect.Postgres, Timeout: time.Minute}))
	db, err := pgxsource.New(app, pgxsource.Source{Name: "main", Pool: pool})
	w.must(err)
	locks, err := lock.Of(app)
	w.must(err)
	w.must(locks.Do(weft.Detach(w.ctx), lock.Config{Name: "report"}, func(ctx context.Context) error {
		return db.QueryRow(ctx, "SELECT name FROM shedlock WHERE name = 'report'").Scan(new(string))
	}))
}
