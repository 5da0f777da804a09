package data

import (
	"context"
	"database/sql"
	"errors"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/wefttest"
)

func TestWorkThatDrainsAfterTheDatasourceStillWrites(t *testing.T) {
	w, app := newWorld(t, shared.Server(t, servers.SQLite)), wefttest.New(t)
	var prepared *sql.Stmt
	w.must(app.AddHook(w.ctx, weft.Hook{Name: "stops last", Stop: func(ctx context.Context) error {
		if _, err := prepared.ExecContext(ctx, 1); err != nil {
			return err
		}
		tx, err := w.db.BeginTx(ctx, nil) // as GORM does for each write
		if err != nil {
			return err
		}
		_, err = tx.StmtContext(ctx, prepared).ExecContext(ctx, 2) //nolint:sqlclosecheck // closed with the transaction
		return errors.Join(err, tx.Commit())
	}}))
	var err error
	w.db, err = datasource.New(app, datasource.Source{Name: "primary", DB: w.primary.DB})
	w.must(err)
	prepared, err = w.db.PrepareContext(w.ctx, "INSERT INTO notes VALUES (?, 'note')")
	w.must(err)
	defer prepared.Close()

	w.must(app.Stop(t.Context()))
	w.holds(w.primary, 1, 2)
	w.eventually("the facade is closed", func() bool {
		_, err := w.db.PrepareContext(w.ctx, "SELECT 1") //nolint:sqlclosecheck // closed with the facade
		return err != nil
	})
}
