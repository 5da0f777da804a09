package integration

import (
	"strings"
	"testing"
)

func TestAWriteThatEscapesItsTransactionFailsGenAndCheck(t *testing.T) {
	w := newWorkspace(t)
	w.write("shop.go", `package shop

import (
	"context"
	"database/sql"

	"`+weftModule+`"
)

type Shop struct {
	weft shopWeft
	pool *sql.DB
}

func (s *Shop) Init(app *weft.App) error { return s.weave(app) }

//weft:tx
func (s *Shop) doOrder(ctx context.Context) error {
	weft.AfterCommit(ctx, func(ctx context.Context) { s.pool.ExecContext(ctx, "DELETE FROM carts") })
	s.pool.QueryRowContext(ctx, "SELECT stock FROM items")
	return s.save(ctx)
}

func (s *Shop) Prune(ctx context.Context) { s.pool.ExecContext(ctx, "DELETE FROM orders") }
`)
	w.write("save.go", `package shop

import "context"

func (s *Shop) save(ctx context.Context) error {
	_, err := s.pool.ExecContext(ctx, "INSERT INTO orders DEFAULT VALUES")
	return err
}
`)
	w.useCheckout()
	for _, command := range []string{"gen", "check"} {
		if out, err := w.try("go", "tool", "weft", command); err == nil || !strings.Contains(out, "save.go:6") || strings.Contains(out, "shop.go:") {
			t.Errorf("%s ended with %v, and said:\n%s", command, err, out)
		}
	}
}

func TestAWriteOnTheHandleOfSQLNeedsOnlyItsContext(t *testing.T) {
	w := newWorkspace(t)
	w.write("shop.go", `package shop

import (
	"context"
	"database/sql"

	"`+weftModule+`"
	"`+weftModule+`/datasource"
)

type Shop struct {
	weft shopWeft
	db   *sql.DB
}

func (s *Shop) Init(app *weft.App, db *datasource.DB) error { s.db = db.SQL(); return s.weave(app) }

//weft:tx
func (s *Shop) doOrder(ctx context.Context) error {
	s.db.ExecContext(ctx, "DELETE FROM carts")
	s.db.Exec("DELETE FROM carts")
	return nil
}
`)
	w.useCheckout()
	if out, err := w.try("go", "tool", "weft", "gen"); err == nil || !strings.Contains(out, "shop.go:21") || strings.Contains(out, "shop.go:20") {
		t.Errorf("gen ended with %v, and said:\n%s", err, out)
	}
}
