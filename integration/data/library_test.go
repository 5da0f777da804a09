package data

import (
	"context"
	"database/sql"
	"fmt"
	"testing"

	"github.com/weft/weft/datasource"
	"github.com/weft/weft/integration/data/sqlc/dollar"
	"github.com/weft/weft/integration/data/sqlc/plain"
	"github.com/weft/weft/integration/data/sqlc/question"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
)

// A library is a way to reach the notes table, set up once for all routes.
type library struct {
	add  func(ctx context.Context, id int64, body string) error
	get  func(ctx context.Context, id int64) (string, error)
	list func(ctx context.Context) ([]string, error)
}

func (w *world) followsRouteAndTransaction(l library) {
	add := func(id int64) work {
		return func(ctx context.Context) error { return l.add(ctx, id, fmt.Sprint("O'Brien 张 ", id)) }
	}
	get := func(ctx context.Context, id int) (string, error) { return l.get(ctx, int64(id)) }
	w.run(gets(get, 0, "primary"), call(w.OnReplica, gets(get, 0, "replica")), call(w.OnOther, add(1)),
		ignoring(errBody, call(w.Required, add(2), gets(get, 2, "O'Brien 张 2"), fail)),
		ignoring(sql.ErrNoRows, gets(get, 2, "")),
		call(w.Required, add(3), ignoring(nil, call(w.Nested, add(3))), add(4)),
		ignoring(nil, call(w.ReadOnly, add(5))))
	w.holds(w.other, 1)
	w.holds(w.primary, 3, 4)
	bodies, err := l.list(w.ctx)
	w.must(err)
	equal(w, bodies, []string{"O'Brien 张 3", "O'Brien 张 4"})
}

func sqlcLibrary[Params ~struct {
	ID   int64
	Body string
}](q interface {
	AddNote(context.Context, Params) error
	GetNote(context.Context, int64) (string, error)
	ListNotes(context.Context) ([]string, error)
},
) library {
	add := func(ctx context.Context, id int64, body string) error { return q.AddNote(ctx, Params{id, body}) }
	return library{add, q.GetNote, q.ListNotes}
}

func TestSqlcFollowsRouteAndTransaction(t *testing.T) {
	eachSQL(t, func(w *world) {
		if w.server.Kind() == servers.MySQL {
			w.followsRouteAndTransaction(sqlcLibrary(question.New(w.db)))
		} else {
			w.followsRouteAndTransaction(sqlcLibrary(plain.New(w.db)))
		}
	})
}

func TestSqlcsPreparedQueriesFollowRouteAndTransaction(t *testing.T) {
	eachSQL(t, func(w *world) {
		if w.server.Kind() == servers.MySQL {
			w.followsRouteAndTransaction(sqlcLibrary(servertest.Keep(question.Prepare(w.ctx, w.db))(w)))
		} else {
			w.followsRouteAndTransaction(sqlcLibrary(servertest.Keep(dollar.Prepare(w.ctx, w.db))(w)))
		}
	})
}

func TestSqlcsWithTxTakesATransactionBegunByHand(t *testing.T) {
	eachSQL(t, func(w *world) {
		q := servertest.Keep(question.Prepare(w.ctx, w.db))(w)
		byHand := func(id int64, end func(*sql.Tx) error) work {
			return func(ctx context.Context) error {
				tx, err := w.db.BeginTx(ctx, nil)
				w.must(err)
				w.must(q.WithTx(tx).AddNote(ctx, question.AddNoteParams{ID: id}))
				return end(tx)
			}
		}
		commit, rollBack := (*sql.Tx).Commit, (*sql.Tx).Rollback
		w.run(byHand(1, commit), byHand(2, rollBack), call(w.Required, byHand(3, commit), byHand(4, rollBack)),
			ignoring(errBody, call(w.Required, byHand(5, commit), fail)),
			ignoring(datasource.ErrRolledBack, call(w.Required, byHand(6, func(*sql.Tx) error { return nil }))))
		w.holds(w.primary, 1, 3)
	}, servers.MySQL, servers.SQLite)
}

func TestPreparedStatementGivesWhatAPlainQueryDoes(t *testing.T) {
	eachSQL(t, func(w *world) {
		const query = "SELECT id, body, NULL AS absent, 1.5 AS part, 9007199254740993 AS big FROM notes"
		describe := func(rows *sql.Rows, err error) (all []string) {
			w.must(err)
			defer rows.Close()
			columns, err := rows.ColumnTypes()
			w.must(err)
			for _, c := range columns {
				all = append(all, fmt.Sprint(c.Name(), c.DatabaseTypeName(), c.ScanType()))
			}
			for rows.Next() {
				var v [5]any
				w.must(rows.Scan(&v[0], &v[1], &v[2], &v[3], &v[4]))
				all = append(all, fmt.Sprintf("%#v", v))
			}
			w.must(rows.Err())
			return all
		}
		stmt, err := w.db.PrepareContext(w.ctx, query)
		w.must(err)
		defer stmt.Close()
		equal(w, describe(stmt.QueryContext(w.ctx)), describe(w.primary.QueryContext(w.ctx, query))) //nolint:rowserrcheck // describe does
	})
}
