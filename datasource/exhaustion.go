package datasource

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/weft/weft/txn"
)

// secondConnectionWait is how long a call that holds one of a pool's
// connections waits for another. If all holders do so, they wait for ever.
const secondConnectionWait = time.Second

type holdersKey struct{}

// holders returns the sessions that wait for the call, each with a connection.
func holders(ctx context.Context) []*session {
	sessions, _ := ctx.Value(holdersKey{}).([]*session)
	for tx := range txn.All[*transaction](ctx) {
		if !slices.Contains(sessions, tx.session) {
			sessions = append(slices.Clip(sessions), tx.session)
		}
	}
	return sessions
}

// keepHolders prepares ctx for an inner transaction. Its hooks are in no
// transaction, yet the outer ones wait for them.
func keepHolders(ctx context.Context) context.Context {
	if sessions := holders(ctx); sessions != nil {
		return context.WithValue(ctx, holdersKey{}, sessions)
	}
	return ctx
}

// second returns a connection if the call holds one of the pool's already and
// might wait for ever. Otherwise it returns nil.
func (p *pool) second(ctx context.Context) (*sql.Conn, error) {
	held := 0
	for _, s := range holders(ctx) {
		if s.pool.db == p.db && !s.closed.Load() {
			held++
		}
	}
	if held == 0 {
		return nil, nil
	}
	switch limit := p.db.Stats().MaxOpenConnections; {
	case limit == 0:
		return nil, nil
	case held >= limit:
		return nil, ErrPoolExhausted
	}
	limited, cancel := context.WithTimeout(ctx, secondConnectionWait)
	defer cancel()
	conn, err := p.db.Conn(limited)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return nil, ErrPoolExhausted
	}
	return conn, err
}

// statementOn runs a statement that belongs to no transaction.
func statementOn[T any](ctx context.Context, p *pool, run func(executor) (T, error)) (none T, _ error) {
	conn, err := p.second(ctx)
	switch {
	case err != nil:
		return none, err
	case conn == nil:
		return run(p.db)
	}
	// Close waits for the statement's rows, which are the caller's to close.
	defer func() { go conn.Close() }()
	return run(conn)
}
