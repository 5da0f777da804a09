package console

import (
	"context"
	"net/url"
	"slices"

	"github.com/weft/weft/datasource"
	"github.com/weft/weft/receipt"
)

type datasourcesPage struct {
	list[poolRow]
	Committed  count    `json:"committed"`
	RolledBack count    `json:"rolled_back"`
	InDoubt    count    `json:"in_doubt"`
	Chart      chart    `json:"chart"`
	Receipts   receipts `json:"receipts"`
}

// receipts are those that could not be delivered.
type receipts struct {
	Retrying count        `json:"retrying"`
	Refused  count        `json:"refused"`
	Rows     []receiptRow `json:"rows,omitempty"`
	Error    string       `json:"error,omitempty"`
}

type receiptRow struct {
	Datasource string `json:"datasource"`
	ID         string `json:"id"`
	Refused    bool   `json:"refused"`
	Attempts   count  `json:"attempts"`
	Error      string `json:"error"`
}

func (c *console) receipts(ctx context.Context) receipts {
	outbox := receipt.Of(c.app)
	stats := outbox.Stats()
	failures, err := outbox.Failures(ctx)
	all := receipts{Retrying: count(stats.Retrying), Refused: count(stats.Refused), Error: errorText(err)}
	for _, f := range failures {
		all.Rows = append(all.Rows, receiptRow{f.Datasource, f.ID, f.Refused, count(f.Attempts), f.Error})
	}
	return all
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
		c.history.chart("Transactions", perSecond, ended, "", "committed", "rolled_back", "in_doubt"), c.receipts(ctx),
	}, err
}
