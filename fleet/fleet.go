// Package fleet keeps small values that all nodes of an App share, and that outlast them. The
// scheduler keeps its runs and pauses there. It is for authors of aspects and stores.
package fleet

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/receipt"
)

// A Store keeps the values of one App. It never joins the context's transaction.
type Store interface {
	// Swap sets a value to next for ttl if it is old, and returns the value that it found. ""
	// stands for none. It ends within a deadline of its own. An error that is not
	// temporary wraps [errors.ErrUnsupported].
	Swap(ctx context.Context, name, old, next string, ttl time.Duration) (found string, err error)
}

// Load returns a value, or "".
func Load(ctx context.Context, s Store, name string) (string, error) {
	return s.Swap(ctx, name, "", "", time.Second)
}

// UseStore gives the App its Store. Applications call the store's own option, such as redisstore.Use.
func UseStore(s Store) weft.Option {
	return weft.StoreFor("fleet", func(app *weft.App) error {
		if s == nil {
			return errors.New("fleet: the store is nil")
		}
		return weft.Provide(app, "", s)
	})
}

// Of returns the App's shared store or else, if it has a datasource with receipts, one in
// its default database. Without either it returns nil.
func Of(app *weft.App) Store {
	if s, ok := weft.Lookup[Store](app, ""); ok {
		return s
	}
	outbox, ok := weft.Lookup[*receipt.Outbox](app, "")
	if !ok {
		return nil
	}
	table := outbox.TableFor(context.Background())
	if table == nil {
		return nil
	}
	return weft.Ensure(app, "", &sqlStore{app: app.Name(), borrow: table.Borrow})
}

// SQL returns a Store in the table weft_state, which is created at its first use.
func SQL(app *weft.App, pool *sql.DB, d dialect.Dialect) Store {
	return &sqlStore{app: app.Name(), borrow: func(_ context.Context, work func(*sql.DB, dialect.Dialect) error) error { return work(pool, d) }}
}

// Memory returns a Store that ends with the process, for tests. Its values never expire.
func Memory() Store { return &memory{values: map[string]string{}} }

type memory struct {
	mu     sync.Mutex
	values map[string]string
}

func (m *memory) Swap(_ context.Context, name, old, next string, _ time.Duration) (string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	found := m.values[name]
	if found == old {
		if m.values[name] = next; next == "" {
			delete(m.values, name)
		}
	}
	return found, nil
}
