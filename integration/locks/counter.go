// Package locks tests locks on real Redis and databases: between Apps, between
// processes, and against a stand-in for ShedLock.
package locks

import (
	"context"
	"fmt"

	"github.com/weft/weft/datasource"
)

//go:generate go tool weft gen

// A counter would lose increments without its lock.
type counter struct {
	weft counterWeft
	db   *datasource.DB
}

//weft:lock name="{name}" wait=1m
//weft:tx
func (c *counter) doAdd(ctx context.Context, name string) error { //nolint:unparam // the directive uses it
	var n int
	if err := c.db.QueryRowContext(ctx, "SELECT n FROM counter").Scan(&n); err != nil {
		return err
	}
	_, err := c.db.ExecContext(ctx, fmt.Sprint("UPDATE counter SET n = ", n+1))
	return err
}

//weft:tx
func (c *counter) doTransact(ctx context.Context, work func(context.Context) error) error {
	return work(ctx)
}
