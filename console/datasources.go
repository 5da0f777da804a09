package console

import (
	"context"
	"net/url"
	"slices"

	"github.com/weft/weft/datasource"
)

type datasourcesPage struct {
	list[poolRow]
	Committed  count `json:"committed"`
	RolledBack count `json:"rolled_back"`
	InDoubt    count `json:"in_doubt"`
	Chart      chart `json:"chart"`
}

type poolRow struct {
	Name      string `json:"name"`
	ReplicaOf string `json:"replica_of,omitempty"`
	Default   bool   `json:"default"`
	Error     string `json:"error,omitempty"`
	InUse     count  `json:"in_use"`
	Idle      count  `json:"idle"`
	MaxOpen   count  `json:"max_open"` // 0 is no bound
	Waits     count  `json:"waits"`
	Waited    span   `json:"waited_seconds"`
}

func (c *console) datasources(ctx context.Context, query url.Values) (any, error) {
	var down, up []datasource.Status
	if db, err := datasource.Of(c.app); err == nil {
		for _, s := range db.Status(ctx) {
			if s.Err != nil {
				down = append(down, s)
			} else {
				up = append(up, s)
			}
		}
	}
	l, err := listOf(query, slices.Concat(down, up), func(s datasource.Status) string { return s.Name }, func(s datasource.Status) poolRow {
		return poolRow{
			Name: s.Name, ReplicaOf: s.ReplicaOf, Default: s.Default, Error: errorText(s.Err),
			InUse: count(s.Stats.InUse), Idle: count(s.Stats.Idle), MaxOpen: count(s.Stats.MaxOpenConnections),
			Waits: count(s.Stats.WaitCount), Waited: spanOf(s.Stats.WaitDuration),
		}
	})
	const ended = "tx.ended"
	all := readings(c.app.Readings())
	return datasourcesPage{
		l, all.value(ended, "", "committed"), all.value(ended, "", "rolled_back"), all.value(ended, "", "in_doubt"),
		c.history.chart("Transactions", perSecond, ended, "", "committed", "rolled_back", "in_doubt"),
	}, err
}
