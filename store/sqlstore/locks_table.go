package sqlstore

import (
	"context"
	"fmt"
	"time"
)

// lockColumns are the names of ShedLock's columns.
type lockColumns struct{ name, until, at, by string }

const mysqlText = " CHARACTER SET utf8mb4 COLLATE utf8mb4_bin"

func (l *locks) createTable() string {
	// Without a default, older MySQL sets the first TIMESTAMP at every update.
	stamp := pick(l.dialect, "timestamp NOT NULL", "timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3)", "timestamp NOT NULL")
	return l.spell(fmt.Sprintf(`CREATE TABLE IF NOT EXISTS {table} (
  {name} varchar(64) NOT NULL,
  {until} %s,
  {at} %[1]s,
  {by} varchar(255) NOT NULL,
  PRIMARY KEY ({name})
)%s`, stamp, pick(l.dialect, "", mysqlText, "")))
}

// A timeColumn describes lock_until, which in an existing table may stray from
// ShedLock's own definition.
type timeColumn struct {
	instants bool          // it is PostgreSQL's timestamptz
	grain    time.Duration // it keeps multiples of this exactly
}

// ensureTable looks first, as even IF NOT EXISTS needs the right to create.
func (c lockConn) ensureTable(ctx context.Context) (*timeColumn, error) {
	if seen := c.seen.Load(); seen != nil {
		return seen, nil
	}
	if err := c.db.RequireAutocommit(ctx, c.conn); err != nil {
		return nil, err
	}
	column, err := c.lookAtTable(ctx)
	if err := c.checkCase(ctx, err == nil); err != nil {
		return nil, err
	}
	if err == nil || ctx.Err() != nil {
		return column, err
	}
	// Of nodes that create it at once, some fail and find it all the same.
	_, createErr := c.db.Exec(ctx, c.conn, c.createTable())
	switch column, err = c.lookAtTable(ctx); {
	case err == nil:
		return column, nil
	case createErr == nil:
		return nil, fmt.Errorf("cannot read the table %s: %w; if its columns have other names, pass LockColumns", c.table, err)
	}
	return nil, fmt.Errorf("cannot read the table %s (%s) or set it up: %w; if the account may not create tables, apply the result of LockSchema by hand",
		c.table, err.Error(), createErr)
}

func (c lockConn) lookAtTable(ctx context.Context) (*timeColumn, error) {
	rows, err := c.conn.QueryContext(ctx, c.spell("SELECT {until}, {name}, {at}, {by} FROM {table} WHERE 1 = 0"))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	column := &timeColumn{instants: types[0].DatabaseTypeName() == "TIMESTAMPTZ", grain: time.Millisecond}
	if _, digits, known := types[0].DecimalSize(); known && digits < 3 {
		column.grain = time.Second
	}
	return column, rows.Err()
}
