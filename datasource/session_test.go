package datasource_test

import (
	"context"
	"database/sql"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/weft/weft/datasource"
	"github.com/weft/weft/internal/sqlfacade"
	"github.com/weft/weft/tx"
	"github.com/weft/weft/wefttest"
)

// A silent driver ends a transaction only once it is closed, whatever the context
// says. MySQL's does so when its server has stopped answering.
type silent struct {
	sqlfacade.Runner
	closed chan struct{}
}

func (s silent) Begin(context.Context, sql.TxOptions) (sqlfacade.Tx, error) { return s, nil }
func (s silent) Ping(context.Context) error                                 { return nil }
func (s silent) Commit() error                                              { <-s.closed; return nil }
func (s silent) Rollback() error                                            { <-s.closed; return nil }

func TestEndOfATransactionIsNotAwaitedForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := silent{closed: make(chan struct{})}
		pool := sqlfacade.Open(server, nil)
		defer pool.Close()
		defer close(server.closed)
		db, err := datasource.New(wefttest.New(t), datasource.Source{Name: "main", DB: pool, NoReceipts: true})
		if err != nil {
			t.Fatal(err)
		}
		for result, want := range map[error]error{nil: datasource.ErrInDoubt, sql.ErrNoRows: sql.ErrNoRows} {
			if err := tx.Do(t.Context(), db, tx.Options{}, func(context.Context) error { return result }); !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		}
	})
}
