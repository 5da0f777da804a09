//nolint:unparam // directives use the parameters
package data

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/weft/weft/datasource"
	"github.com/weft/weft/pgxsource"
)

// notes caches rows that are read over each kind of route.
type notes struct {
	weft  notesWeft
	db    *datasource.DB
	pgx   *pgxsource.DB // is used if it is set
	loads atomic.Int64
}

func (n *notes) read(ctx context.Context, id int) (body string, err error) {
	n.loads.Add(1)
	query := fmt.Sprint("SELECT body FROM notes WHERE id = ", id)
	if n.pgx != nil {
		err = n.pgx.QueryRow(ctx, query).Scan(&body)
	} else {
		err = n.db.QueryRowContext(ctx, query).Scan(&body)
	}
	return body, err
}

//weft:cache name=notes key="{id}" ttl=1h shared=true
func (n *notes) doGet(ctx context.Context, id int) (string, error) { return n.read(ctx, id) }

//weft:cache name=routed key="{id}" ttl=1h
//weft:datasource name=replica
func (n *notes) doFromReplica(ctx context.Context, id int) (string, error) { return n.read(ctx, id) }

//weft:cache name=routed key="{id}" ttl=1h
//weft:datasource name=replica
//weft:tx readonly=true
func (n *notes) doFromSnapshot(ctx context.Context, id int) (string, error) { return n.read(ctx, id) }

//weft:cache name=routed key="{id}" ttl=1h
//weft:datasource name=replica forcache=true
func (n *notes) doPerhapsStale(ctx context.Context, id int) (string, error) { return n.read(ctx, id) }

//weft:cache name=routed key="{id}" ttl=1h
//weft:datasource name="{source}"
func (n *notes) doFrom(ctx context.Context, source string, id int) (string, error) {
	return n.read(ctx, id)
}

//weft:cache name=routed key="{id}" ttl=1h
//weft:datasource name="{home(ctx)}"
func (n *notes) doFromHome(ctx context.Context, id int) (string, error) { return n.read(ctx, id) }

// Only a method that this one calls says where the row comes from.
//
//weft:cache name=routed key="{id}" ttl=1h
func (n *notes) doViaHome(ctx context.Context, id int) (string, error) { return n.ReadHome(ctx, id) }

//weft:datasource name="{home(ctx)}"
func (n *notes) doReadHome(ctx context.Context, id int) (string, error) { return n.read(ctx, id) }

//weft:cache ttl=1h refresh=1ms
func (n *notes) doRefreshed(ctx context.Context, id int) (string, error) {
	body, err := n.read(ctx, id)
	return tenant(ctx) + ":" + body, err
}

//weft:cache.evict name=notes key="{id}"
//weft:cache.evict name=routed key="{id}"
func (n *notes) doChange(ctx context.Context, id int, w work) error { return w(ctx) }

//weft:cache.put name=notes key="{id}"
func (n *notes) doSave(ctx context.Context, id int, body string, w work) (string, error) {
	return body, w(ctx)
}

// homeKey holds a source's name where the cache's partition does not see it.
type homeKey struct{}

func home(ctx context.Context) string { return ctx.Value(homeKey{}).(string) }
