package data

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

func TestRowsWithoutARowKeepTheirOwnColumns(t *testing.T) {
	t.Parallel()
	w := onPgx(t)
	rows, err := w.pgx.Query(w.ctx, "SELECT body FROM notes WHERE id < 0")
	w.must(err)
	defer rows.Close()
	w.must(w.pgx.QueryRow(w.ctx, "SELECT 1 AS of_another_request").Scan(new(int)))
	equal(w, []string{rows.FieldDescriptions()[0].Name}, []string{"body"})
}

func TestAPanicInABatchsCallbackFreesTheConnection(t *testing.T) {
	t.Parallel()
	w := onPgx(t)
	send := func(id int) work {
		return func(ctx context.Context) error {
			var batch pgx.Batch
			batch.Queue("INSERT INTO notes VALUES ($1, '')", id).Exec(func(pgconn.CommandTag) error { panic(errBody) })
			results := w.pgx.SendBatch(ctx, &batch)
			defer results.Close()
			return results.Close()
		}
	}
	w.run(recovering(call(w.Required, send(1))))
	w.holds(w.primary)
	for i := range w.pgx.Status(w.ctx) { // pgx closes a broken connection in the background
		w.eventually("the transaction's connection is given back", func() bool { return w.pgx.Status(w.ctx)[i].Stats.InUse == 0 })
	}

	// Outside a transaction the batch takes effect, so the method evicts.
	w.run(w.cached("primary"), execOn(w.primary, "UPDATE notes SET body = 'new' WHERE id = 0"), recovering(call(w.change, send(2))), w.cached("new"))
}
