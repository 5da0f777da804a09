package sqlstore

import (
	"context"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/sqlrun"
)

var markTables = sqlrun.Component{Name: "mark", Versions: func(d dialect.Dialect) [][]string {
	return [][]string{{`CREATE TABLE IF NOT EXISTS weft_mark (
  name varchar(64) NOT NULL,
  mark bigint NOT NULL,
  PRIMARY KEY (name)
)` + pick(d, "", mysqlText, "")}}
}}

func (l *locks) SwapMark(ctx context.Context, name string, old, next int64) (found int64, err error) {
	name = digested(l.app + "/" + name)
	if !l.marks.current.Load() {
		settingUp, cancel := context.WithTimeout(ctx, l.db.Timeout)
		defer cancel()
		if err := sqlrun.Retry(settingUp, func() error { return l.marks.SetUp(settingUp) }); err != nil {
			return 0, err
		}
	}
	err = l.request(ctx, func(ctx context.Context, c lockConn) (err error) {
		found, err = c.swapMark(ctx, name, old, next)
		return err
	})
	l.marks.current.Store(err == nil)
	return found, err
}

// swapMark goes round again only for a new row, or when another node has changed it.
func (c lockConn) swapMark(ctx context.Context, name string, old, next int64) (int64, error) {
	for {
		var found int64
		exists, err := c.scan(ctx, "SELECT mark FROM weft_mark WHERE name = ?", []any{name}, &found)
		if err != nil || found != old || old == next {
			return found, err
		}
		swapped := 0
		if exists {
			swapped, err = c.changes(ctx, "UPDATE weft_mark SET mark = ? WHERE name = ? AND mark = ?", next, name, old)
		} else {
			_, err = c.db.Exec(ctx, c.conn, "INSERT INTO weft_mark (name, mark) VALUES (?, 0)"+c.dialect.orSkip("name"), name)
		}
		if swapped > 0 || err != nil {
			return old, err
		}
	}
}
