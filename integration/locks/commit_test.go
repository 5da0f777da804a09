package locks

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/store/sqlstore"
	"github.com/weft/weft/tx"
	"github.com/weft/weft/wefttest"
)

func TestATransactionAroundALockDoesNotCommitOnceThatIsLost(t *testing.T) {
	t.Parallel()
	db := servertest.Database(t, shared.Server(t, servers.Postgres))
	app := wefttest.NewOn(t, sqlstore.Locks(sqlstore.Config{DB: db.DB, Dialect: db.Kind.Dialect(), Timeout: time.Minute}), weft.WithLogger(slog.New(slog.DiscardHandler)))
	source, locker := must(datasource.New(app, datasource.Source{Name: "main", DB: db.DB})), must(lock.Of(app))
	must(db.Exec("CREATE TABLE orders (id int)"))
	for _, propagation := range []tx.Propagation{tx.Required, tx.Nested} {
		err := tx.Do(t.Context(), source, tx.Options{}, func(ctx context.Context) error {
			return tx.Do(ctx, source, tx.Options{Propagation: propagation}, func(ctx context.Context) error {
				return locker.Do(ctx, lock.Config{Name: fmt.Sprint(propagation), AtMost: 2 * time.Second}, func(held context.Context) error {
					must(source.ExecContext(context.WithoutCancel(held), "INSERT INTO orders VALUES (1)"))
					must(db.Exec("UPDATE shedlock SET lock_until = '2020-01-01'"))
					<-held.Done()
					return nil
				})
			})
		})
		var orders int
		if scanErr := db.QueryRow("SELECT count(*) FROM orders").Scan(&orders); !errors.Is(err, lock.ErrLost) || orders != 0 || scanErr != nil {
			t.Errorf("%v: got %v, and %d orders (%v)", propagation, err, orders, scanErr)
		}
	}
}
