package sqlstore

import (
	"context"
	"fmt"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/sqlerr"
	"github.com/weft/weft/internal/sqlrun"
)

type database struct {
	db      sqlrun.DB
	dialect flavor
}

// failed returns the error for the store's caller, who is going to try again.
func (d database) failed(ctx context.Context, err error) error {
	switch err = fmt.Errorf("sqlstore: %w", err); {
	case sqlerr.Of(err).ReadOnly():
		sqlrun.Shed(ctx, d.db.Pool)
	case sqlerr.Down(err) && ctx.Err() == nil:
		return weft.Wrap(weft.Unavailable, "", err)
	}
	return err
}
