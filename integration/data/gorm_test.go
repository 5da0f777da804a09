package data

import (
	"context"
	"testing"

	"gorm.io/driver/mysql"
	"gorm.io/driver/postgres"
	"gorm.io/driver/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/weft/weft"
	"github.com/weft/weft/integration/servers"
)

type author struct {
	ID    int
	Books []book
}

type book struct {
	ID       int
	AuthorID int
	Pages    int `gorm:"check:pages > 0"`
}

// A gormWorld's GORM is opened once, on the routed DB.
type gormWorld struct {
	*world
	gorm *gorm.DB
}

func eachGORM(t *testing.T, test func(gormWorld)) {
	t.Parallel()
	for name, prepare := range map[string]bool{"plain": false, "PrepareStmt": true} {
		t.Run(name, func(t *testing.T) {
			eachSQL(t, func(w *world) {
				g, err := gorm.Open(map[servers.Kind]gorm.Dialector{
					servers.Postgres: postgres.New(postgres.Config{Conn: w.db}),
					servers.MySQL:    mysql.New(mysql.Config{Conn: w.db}),
					servers.SQLite:   sqlite.New(sqlite.Config{Conn: w.db}),
				}[w.server.Kind()], &gorm.Config{PrepareStmt: prepare, DisableAutomaticPing: prepare, Logger: logger.Discard})
				w.must(err)
				migrate := func(ctx context.Context) error { return g.WithContext(ctx).AutoMigrate(&author{}, &book{}) }
				w.run(migrate, migrate, call(w.OnOther, migrate))
				test(gormWorld{w, g})
			})
		})
	}
}

// create adds an author with a book, which the database refuses if it has no pages.
func create(g *gorm.DB, id, pages int) error {
	return g.Create(&author{ID: id, Books: []book{{ID: id, Pages: pages}}}).Error
}

func (w gormWorld) create(id, pages int) work {
	return func(ctx context.Context) error { return create(w.gorm.WithContext(ctx), id, pages) }
}

// transaction is GORM's own, with a failed one nested in it.
func (w gormWorld) transaction(id int, result error) work {
	return func(ctx context.Context) error {
		return w.gorm.WithContext(ctx).Transaction(func(g *gorm.DB) error {
			w.must(create(g, id, 1))
			w.fails(g.Transaction(func(g *gorm.DB) error { return create(g, 99, 0) }))
			return result
		})
	}
}

func (w gormWorld) authors(want ...int) work {
	return func(ctx context.Context) error {
		var authors []author
		err := w.gorm.WithContext(ctx).Preload("Books").Order("id").Find(&authors).Error
		var got []int
		for _, a := range authors {
			if got = append(got, a.ID); len(a.Books) != 1 {
				w.Errorf("author %d has %d books, want 1", a.ID, len(a.Books))
			}
		}
		equal(w.world, got, want)
		return err
	}
}

func TestGORMStaysAtomic(t *testing.T) {
	eachGORM(t, func(w gormWorld) {
		mixed := func(id int) work {
			return steps(w.create(id, 1), ignoring(nil, w.create(id+1, 0)),
				w.transaction(id+2, nil), ignoring(errBody, w.transaction(id+3, errBody)))
		}
		w.run(mixed(10), w.authors(10, 12),
			ignoring(errBody, call(w.Required, mixed(20), w.authors(10, 12, 20, 22), fail)), w.authors(10, 12),
			call(w.Required, mixed(30), w.elsewhere(w.authors(10, 12))), w.authors(10, 12, 30, 32))
	})
}

func TestGORMFollowsTheRouteAndEvictsAfterItsCommit(t *testing.T) {
	eachGORM(t, func(w gormWorld) {
		w.run(call(w.OnOther, w.create(1, 1)), call(w.OnReplica, w.create(2, 1)),
			call(w.OnOther, w.authors(1)), w.authors(2),
			ignoring(nil, call(w.ReadOnly, w.create(3, 1))), w.authors(2))
		update := func(ctx context.Context) error {
			return w.gorm.WithContext(ctx).Table("notes").Where("id = ?", 0).Update("body", "new").Error
		}
		w.run(w.cached("primary"),
			call(w.Required, call(w.change, update), w.hit(w.elsewhere(w.cached("primary")))), w.cached("new"))
	})
}

func TestGORMsOwnTransactionDecidesAnEviction(t *testing.T) {
	eachGORM(t, func(w gormWorld) {
		change := func(body string, result error) work {
			return func(ctx context.Context) error {
				return w.gorm.WithContext(ctx).Transaction(func(g *gorm.DB) error {
					w.run(call(w.change, func(ctx context.Context) error {
						return g.WithContext(ctx).Table("notes").Where("id = ?", 0).Update("body", body).Error
					}), w.cached("primary"))
					return result
				})
			}
		}
		w.run(w.cached("primary"), ignoring(errBody, change("undone", errBody)), w.cached("primary"), change("new", nil), w.cached("new"))
	})
}

func TestWorkThatWaitsForACommitIsUndoneWithGORMsSavepoint(t *testing.T) {
	eachGORM(t, func(w gormWorld) {
		var ran []error
		savepoint := func(result error) work {
			return func(ctx context.Context) error {
				return w.gorm.WithContext(ctx).Transaction(func(*gorm.DB) error {
					weft.AfterCommit(ctx, func(context.Context) { ran = append(ran, result) })
					return result
				})
			}
		}
		if w.run(call(w.Required, savepoint(nil), ignoring(errBody, savepoint(errBody)))); len(ran) != 1 || ran[0] != nil {
			w.Errorf("it ran for the savepoints that ended with %v, want only the one that was released", ran)
		}
	})
}
