package datasource

import (
	"context"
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

// withinLimit takes a connection if the call holds one of the pool's already and
// might wait for ever. Otherwise limited is false.
func withinLimit[C any](ctx context.Context, p *pool, take func(context.Context) (C, error)) (conn C, limited bool, _ error) {
	held := 0
	for _, s := range holders(ctx) {
		if s.pool.db == p.db && !s.closed.Load() {
			held++
		}
	}
	if held == 0 {
		return conn, false, nil
	}
	switch limit := p.stats().MaxOpenConnections; {
	case limit == 0:
		return conn, false, nil
	case held >= limit:
		return conn, true, ErrPoolExhausted
	}
	brief, cancel := context.WithTimeout(ctx, secondConnectionWait)
	defer cancel()
	conn, err := take(brief)
	if err != nil && brief.Err() != nil && ctx.Err() == nil {
		err = ErrPoolExhausted
	}
	return conn, true, err
}
