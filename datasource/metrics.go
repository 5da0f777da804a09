package datasource

import (
	"slices"

	"github.com/weft/weft"
)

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
		app.Gauge(weft.Series{Metric: "datasource.connections", Of: s.Name, Case: "in_use"}, sum(s.Name, func(p *pool) int { return p.stats().InUse }))
		app.Gauge(weft.Series{Metric: "datasource.connections", Of: s.Name, Case: "idle"}, sum(s.Name, func(p *pool) int { return p.stats().Idle }))
	}
}
