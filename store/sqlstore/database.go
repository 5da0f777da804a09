package sqlstore

import (
	"context"
	"errors"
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

// isOutage reports whether the error may be transient.
func isOutage(err error) bool {
	return sqlerr.Down(err) || sqlerr.Of(err).Clashed() || errors.Is(err, context.DeadlineExceeded)
}

// isRefusal reports whether a healthy primary has objected to a statement.
func isRefusal(err error) bool {
	reply := sqlerr.Of(err)
	return reply.From != 0 && !reply.ReadOnly() && !isOutage(err)
}
