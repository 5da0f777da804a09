package datasource

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"sync"
)

// A Status describes one pool of this node.
type Status struct {
	Name, ReplicaOf string
	Default         bool
	Stats           sql.DBStats
	// Err is why it did not answer a ping within two seconds.
	Err error
}

// maxPings bounds those that one call of Status has under way.
const maxPings = 32

// Status pings every pool, and describes them in order of their names.
func (db *DB) Status(ctx context.Context) []Status {
	var all []Status
	var pools []*pool
	for _, s := range slices.SortedFunc(slices.Values(db.all()), func(a, b *source) int { return strings.Compare(a.name, b.name) }) {
		for _, p := range *s.pools.Load() {
			status := Status{Name: s.name, Default: s == db.defaultSource, Stats: p.stats()}
			if s.isReplica() {
				status.ReplicaOf = s.primary.name
			}
			all, pools = append(all, status), append(pools, p)
		}
	}
	var pings sync.WaitGroup
	slots := make(chan struct{}, maxPings)
	for i, p := range pools {
		slots <- struct{}{}
		pings.Go(func() {
			defer func() { <-slots }()
			all[i].Err = p.ping(ctx)
		})
	}
	pings.Wait()
	return all
}

// Ping reports whether the default source answers within two seconds.
func (db *DB) Ping(ctx context.Context) error { return db.defaultSource.primaryPool().ping(ctx) }
