package datasource

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft"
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
			status := Status{Name: s.name, Default: s == db.fallback, Stats: p.db.Stats()}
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
func (db *DB) Ping(ctx context.Context) error { return db.fallback.primaryPool().ping(ctx) }

// ends count transactions by how they ended.
type ends struct{ committed, rolledBack, inDoubt *weft.Counter }

// meter gives series to the sources that New was given. Those that are added
// later may be one for each tenant, so they are summed under one name.
func (db *DB) meter(app *weft.App, named []Source) {
	ended := func(how string) *weft.Counter { return app.Counter(weft.Series{Metric: "tx.ended", Case: how}) }
	db.ends = ends{ended("committed"), ended("rolled_back"), ended("in_doubt")}
	const others = "(added)"
	listed := map[string]bool{}
	for _, s := range named {
		listed[s.Name] = true
	}
	sum := func(of string, read func(*pool) int) func() int64 {
		return func() (total int64) {
			for _, s := range db.all() {
				if s.name == of || of == others && !listed[s.name] {
					for _, p := range *s.pools.Load() {
						total += int64(read(p))
					}
				}
			}
			return total
		}
	}
	for _, s := range append(slices.Clone(named), Source{Name: others}) {
		app.Gauge(weft.Series{Metric: "datasource.connections", Of: s.Name, Case: "in_use"}, sum(s.Name, func(p *pool) int { return p.db.Stats().InUse }))
		app.Gauge(weft.Series{Metric: "datasource.connections", Of: s.Name, Case: "idle"}, sum(s.Name, func(p *pool) int { return p.db.Stats().Idle }))
	}
}
