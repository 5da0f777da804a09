package console

import (
	"cmp"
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

func (v *view) receipts(ctx context.Context) receipts {
	outbox := receipt.Of(v.app)
	stats := outbox.Stats()
	failures, err := outbox.Failures(ctx)
	all := receipts{Retrying: count(stats.Retrying), Refused: count(stats.Refused), Error: errorText(err)}
	for _, f := range failures {
		all.Rows = append(all.Rows, receiptRow{f.Datasource, f.ID, f.Refused, count(f.Attempts), f.Error})
	}
	return all
}

type poolRow struct {
	Node      string `json:"node"`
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

func (m *monitor) pools(ctx context.Context, _ string) report {
	r := report{Figures: m.figures("", "tx.")}
	db, err := datasource.Of(m.app)
	if err != nil {
		return r
	}
	for _, s := range db.Status(ctx) {
		r.Pools = append(r.Pools, poolRow{
			Node: m.peers.Self.Name, Name: s.Name, ReplicaOf: s.ReplicaOf, Default: s.Default, Error: maskedText(s.Err),
			InUse: count(s.Stats.InUse), Idle: count(s.Stats.Idle), MaxOpen: count(s.Stats.MaxOpenConnections),
			Waits: count(s.Stats.WaitCount), Waited: spanOf(s.Stats.WaitDuration),
		})
	}
	return r
}

func (v *view) datasources(ctx context.Context, query url.Values) (any, error) {
	slices.SortStableFunc(v.Pools, func(a, b poolRow) int { // those that are down come first
		return cmp.Or(cmp.Compare(b.Error, a.Error), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Node, b.Node))
	})
	l, err := listOf(query, v.Pools, func(p poolRow) string { return p.Name }, func(p poolRow) poolRow { return p })
	const ended = "tx.ended"
	return datasourcesPage{
		l, v.value(ended, "", "committed"), v.value(ended, "", "rolled_back"), v.value(ended, "", "in_doubt"),
		v.chart("Transactions", perSecond, ended, "", "committed", "rolled_back", "in_doubt"), v.receipts(ctx),
	}, err
}
