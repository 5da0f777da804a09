package data

import (
	"context"
	"database/sql"
	"errors"
	"testing"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
	"github.com/jmoiron/sqlx"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/mysqldialect"
	"github.com/uptrace/bun/dialect/pgdialect"
	"github.com/uptrace/bun/dialect/sqlitedialect"
	"github.com/uptrace/bun/schema"
	"gorm.io/driver/mysql"
	"gorm.io/driver/postgres"
	"gorm.io/driver/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/weft/weft/integration/servers"
)

type note struct {
	ID   int64 `bun:",pk"`
	Body string
}

// A layer is a library on [datasource.DB.SQL].
type layer struct {
	library
	// transact runs fn in the library's own transaction, where set changes row 0.
	transact func(ctx context.Context, fn func(set setter) error) error
}

type setter = func(ctx context.Context, body string) error

func byKind[T any](w *world, postgres, mysql, sqlite T) T {
	return map[servers.Kind]T{servers.Postgres: postgres, servers.MySQL: mysql, servers.SQLite: sqlite}[w.server.Kind()]
}

func end(tx interface {
	Commit() error
	Rollback() error
}, err error,
) error {
	if err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

func onSqlx(w *world) (l layer) {
	x := sqlx.NewDb(w.db.SQL(), byKind(w, "pgx", "mysql", "sqlite3"))
	l.add = func(ctx context.Context, id int64, body string) error {
		_, err := x.NamedExecContext(ctx, "INSERT INTO notes VALUES (:id, :body)", note{id, body})
		return err
	}
	l.get = func(ctx context.Context, id int64) (body string, err error) {
		err = x.GetContext(ctx, &body, x.Rebind("SELECT body FROM notes WHERE id = ?"), id)
		return body, err
	}
	l.list = func(ctx context.Context) (bodies []string, err error) {
		err = x.SelectContext(ctx, &bodies, "SELECT body FROM notes WHERE id > 0 ORDER BY id")
		return bodies, err
	}
	l.transact = func(ctx context.Context, fn func(setter) error) error {
		tx, err := x.BeginTxx(ctx, nil)
		w.must(err)
		return end(tx, fn(func(ctx context.Context, body string) error {
			_, err := tx.ExecContext(ctx, tx.Rebind("UPDATE notes SET body = ? WHERE id = 0"), body)
			return err
		}))
	}
	return l
}

func onBun(w *world) (l layer) {
	b := bun.NewDB(w.db.SQL(), byKind[schema.Dialect](w, pgdialect.New(), mysqldialect.New(), sqlitedialect.New()))
	l.add = func(ctx context.Context, id int64, body string) error {
		_, err := b.NewInsert().Model(&note{id, body}).Exec(ctx)
		return err
	}
	l.get = func(ctx context.Context, id int64) (string, error) {
		n := note{ID: id}
		err := b.NewSelect().Model(&n).WherePK().Scan(ctx)
		return n.Body, err
	}
	l.list = func(ctx context.Context) (bodies []string, err error) {
		err = b.NewSelect().Table("notes").Column("body").Where("id > 0").Order("id").Scan(ctx, &bodies)
		return bodies, err
	}
	l.transact = func(ctx context.Context, fn func(setter) error) error {
		return b.RunInTx(ctx, nil, func(_ context.Context, tx bun.Tx) error {
			return fn(func(ctx context.Context, body string) error {
				_, err := tx.NewUpdate().Model(&note{0, body}).WherePK().Exec(ctx)
				return err
			})
		})
	}
	return l
}

// onEnt uses the driver and the builders that ent's generated clients use.
func onEnt(w *world) (l layer) {
	driver := entsql.OpenDB(byKind(w, dialect.Postgres, dialect.MySQL, dialect.SQLite), w.db.SQL())
	build := entsql.Dialect(driver.Dialect())
	bodies := func(ctx context.Context, where *entsql.Predicate) (bodies []string, _ error) {
		var rows entsql.Rows
		query, args := build.Select("body").From(build.Table("notes")).Where(where).OrderBy("id").Query()
		if err := driver.Query(ctx, query, args, &rows); err != nil {
			return nil, err
		}
		defer rows.Close()
		err := entsql.ScanSlice(rows, &bodies)
		return bodies, err
	}
	l.add = func(ctx context.Context, id int64, body string) error {
		query, args := build.Insert("notes").Columns("id", "body").Values(id, body).Query()
		return driver.Exec(ctx, query, args, nil)
	}
	l.get = func(ctx context.Context, id int64) (string, error) {
		found, err := bodies(ctx, entsql.EQ("id", id))
		if len(found) == 0 {
			return "", errors.Join(err, sql.ErrNoRows)
		}
		return found[0], err
	}
	l.list = func(ctx context.Context) ([]string, error) { return bodies(ctx, entsql.GT("id", 0)) }
	l.transact = func(ctx context.Context, fn func(setter) error) error {
		tx, err := driver.Tx(ctx)
		w.must(err)
		return end(tx, fn(func(ctx context.Context, body string) error {
			query, args := build.Update("notes").Set("body", body).Where(entsql.EQ("id", 0)).Query()
			return tx.Exec(ctx, query, args, nil)
		}))
	}
	return l
}

func onGORM(w *world) (l layer) {
	db := w.db.SQL()
	g, err := gorm.Open(byKind(w, postgres.New(postgres.Config{Conn: db}), mysql.New(mysql.Config{Conn: db}), sqlite.New(sqlite.Config{Conn: db})),
		&gorm.Config{Logger: logger.Discard})
	w.must(err)
	w.must(errors.Join(g.AutoMigrate(&author{}, &book{}), g.AutoMigrate(&author{}, &book{})))
	l.add = func(ctx context.Context, id int64, body string) error {
		return g.WithContext(ctx).Create(&note{id, body}).Error
	}
	l.get = func(ctx context.Context, id int64) (body string, err error) {
		err = g.WithContext(ctx).Model(&note{}).Select("body").Where("id = ?", id).Row().Scan(&body)
		return body, err
	}
	l.list = func(ctx context.Context) (bodies []string, err error) {
		err = g.WithContext(ctx).Model(&note{}).Where("id > 0").Order("id").Pluck("body", &bodies).Error
		return bodies, err
	}
	l.transact = func(ctx context.Context, fn func(setter) error) error {
		return g.WithContext(ctx).Transaction(func(g *gorm.DB) error {
			return fn(func(ctx context.Context, body string) error {
				return g.WithContext(ctx).Model(&note{}).Where("id = 0").Update("body", body).Error
			})
		})
	}
	return l
}

func eachLayer(t *testing.T, test func(*world, layer)) {
	t.Parallel()
	for name, open := range map[string]func(*world) layer{"sqlx": onSqlx, "bun": onBun, "ent": onEnt, "GORM": onGORM} {
		t.Run(name, func(t *testing.T) { eachSQL(t, func(w *world) { test(w, open(w)) }) })
	}
}

func TestLibrariesOnSQLFollowRouteAndTransaction(t *testing.T) {
	eachLayer(t, func(w *world, l layer) { w.followsRouteAndTransaction(l.library) })
}

func TestALibrarysOwnTransactionCounts(t *testing.T) {
	eachLayer(t, func(w *world, l layer) {
		change := func(body string, result error) work {
			return func(ctx context.Context) error {
				return l.transact(ctx, func(set setter) error {
					w.must(w.change(ctx, func(ctx context.Context) error { return set(ctx, body) }))
					w.run(w.cached("primary"))
					return result
				})
			}
		}
		w.run(w.cached("primary"), ignoring(errBody, change("undone", errBody)), w.cached("primary"),
			call(w.Required, ignoring(errBody, change("undone", errBody)), w.at("primary")),
			ignoring(errBody, call(w.Required, change("undone", nil), w.at("undone"), fail)), w.cached("primary"),
			change("new", nil), w.cached("new"))
	})
}

func TestAConnOfSQLKeepsItsSession(t *testing.T) {
	eachSQL(t, func(w *world) {
		w.primary.SetMaxIdleConns(0)
		conn, err := w.db.SQL().Conn(w.ctx)
		w.must(err)
		defer conn.Close()
		for _, statement := range []string{"CREATE TEMPORARY TABLE mine (n int)", "INSERT INTO mine VALUES (1)"} {
			_, err = conn.ExecContext(w.ctx, statement)
			w.must(err)
		}
		w.must(conn.QueryRowContext(w.ctx, "SELECT n FROM mine").Scan(new(int)))
		w.fails(w.db.SQL().QueryRowContext(w.ctx, "SELECT n FROM mine").Scan(new(int)))
	})
}
