package datasource

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
)

// A lease is a connection for one statement or transaction. The zero lease has none.
type lease struct {
	conn *sql.Conn
	pin  *pin // keeps the connection afterwards, or nil
}

// A pin keeps the statements of one sql.Conn of [DB.SQL] on one real connection of each
// pool, since they may share a session's settings or locks.
type pin struct {
	conns map[*pool]*sql.Conn
	used  bool // so a broken connection cannot be replaced unseen
}

type pinKey struct{}

// Enter implements sqlfacade.Session.
func (p *pin) Enter(ctx context.Context) context.Context { return context.WithValue(ctx, pinKey{}, p) }

// Release implements sqlfacade.Session.
func (p *pin) Release() {
	for _, conn := range p.conns {
		_ = conn.Close() // fails only if it is closed already
	}
	clear(p.conns)
	p.used = false
}

// lease returns no connection if the pool itself will do, unless one is needed.
func (p *pool) lease(ctx context.Context, needed bool) (l lease, err error) {
	if l.pin, _ = ctx.Value(pinKey{}).(*pin); l.pin != nil && l.pin.conns[p] != nil {
		return lease{l.pin.conns[p], l.pin}, nil
	}
	var limited bool
	if l.conn, limited, err = withinLimit(ctx, p, p.db.Conn); !limited && (needed || l.pin != nil) {
		l.conn, err = p.db.Conn(ctx)
	}
	if err == nil && l.pin != nil {
		l.pin.conns[p] = l.conn
	}
	return l, err
}

// end takes the statement's error, and reports whether the connection was stale, so that another
// may be tried. Rows that are open keep the connection until they are closed.
func (l lease) end(err error, hasRows bool) (stale bool) {
	stale = l.conn != nil && errors.Is(err, driver.ErrBadConn)
	switch {
	case l.pin != nil && stale && !l.pin.used:
		l.pin.Release()
	case l.pin != nil:
		l.pin.used = true
		return false
	case l.conn == nil:
	case hasRows:
		go l.conn.Close()
	default:
		_ = l.conn.Close() // fails only if it is closed already
	}
	return stale
}

// statementOn runs a statement that belongs to no transaction, and may be sent again.
func statementOn[T any](ctx context.Context, p *pool, w work[T]) (result T, err error) {
	if w.onNative != nil {
		result, _, err = onNative(ctx, p, w)
		return result, err
	}
	for range maxStale {
		var l lease
		if l, err = p.lease(ctx, false); err != nil {
			break
		}
		if l.conn == nil {
			return w.onSQL(p.db)
		}
		if result, err = w.onSQL(l.conn); !l.end(err, true) {
			break
		}
	}
	return result, err
}
