package datasource

import (
	"context"
	"sync/atomic"

	"github.com/weft/weft"
	"github.com/weft/weft/txn"
	"github.com/weft/weft/vary"
)

// partitionDimension holds the name of the route's primary, unless that is the default.
const partitionDimension = "db"

// A destination is where statements go.
type destination struct {
	source   *source
	turn     uint32 // which replica: the same throughout a call, so that time does not run backwards
	forCache bool
}

// A route is one call's choice of destination. Detached work keeps it after the
// call has ended.
type route struct {
	destination
	db    *DB
	outer *route
	ended atomic.Bool
}

// On calls fn with a context that is routed to the named source. It is what
// //weft:datasource does.
func (db *DB) On(ctx context.Context, name string, fn func(context.Context) error) error {
	ctx, r, err := db.enter(ctx, name, false)
	if err != nil {
		return err
	}
	defer r.end()
	return fn(ctx)
}

func (db *DB) enter(ctx context.Context, name string, forCache bool) (context.Context, *route, error) {
	r := &route{db: db}
	r.outer, _ = weft.Carried[*route](ctx)
	if r.destination = r.outer.running(db, name); r.source != nil {
		r.source.hold()
	} else {
		s := db.lookup(name)
		if s == nil {
			return nil, nil, unknown(name)
		}
		if s.hold(); s.removed.Load() {
			s.release()
			return nil, nil, unknown(name)
		}
		r.source = s
		if s.isReplica() {
			r.turn = s.turn.Add(1)
		}
	}
	r.forCache = forCache
	return weft.Carry(db.partition(ctx, r.source), r), r, nil
}

func (r *route) end() {
	r.ended.Store(true)
	r.source.release()
}

// running returns the destination of the given name that an enclosing call is
// using. Such work may finish even if the source has been removed.
func (r *route) running(db *DB, name string) destination {
	for ; r != nil; r = r.outer {
		if r.db == db && r.source.name == name && !r.ended.Load() {
			return r.destination
		}
	}
	return destination{}
}

// partition keeps results from different databases apart. A primary and its
// replicas are one database.
func (db *DB) partition(ctx context.Context, s *source) context.Context {
	name := s.primary.name
	if s.primary == db.defaultSource {
		name = ""
	}
	return vary.WithPartition(ctx, partitionDimension, name)
}

func (db *DB) routeOf(ctx context.Context) *route {
	r, _ := weft.Carried[*route](ctx)
	for r != nil && r.db != db { // another App's
		r = r.outer
	}
	return r
}

func (db *DB) captureRoute(ctx context.Context) string {
	if r := db.routeOf(ctx); r != nil {
		return r.source.name
	}
	return ""
}

// restoreRoute gives the route of a call that has ended, as detached work has.
func (db *DB) restoreRoute(ctx context.Context, name string) (context.Context, error) {
	ctx, r, err := db.enter(ctx, name, false)
	if err == nil {
		r.end()
	}
	return ctx, err
}

func (db *DB) destination(ctx context.Context) (destination, error) {
	r := db.routeOf(ctx)
	if r == nil {
		return destination{source: db.defaultSource}, nil
	}
	to := r.destination
	if to.source.removed.Load() && r.running(db, to.source.name).source == nil {
		if to.source = db.lookup(r.source.name); to.source == nil {
			return to, unknown(r.source.name)
		}
	}
	return to, nil
}

// transaction returns the innermost one that belongs to the destination's
// database, or nil. One that was begun for a replica serves only reads that are
// meant for a replica.
func (to destination) transaction(ctx context.Context, writing bool) *transaction {
	for tx := range txn.All[*transaction](ctx) {
		if on := tx.source; on.primary == to.source.primary && (!on.isReplica() || to.source.isReplica() && !writing) {
			return tx
		}
	}
	return nil
}
