// Package retention deletes audit records that are no longer needed.
package retention

//go:generate go tool weft gen

import (
	"context"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/store/sqlstore"
)

const keepDays = 180

// A Retention purges the audit trail.
type Retention struct {
	weft    retentionWeft
	records *sqlstore.Audit
}

// New returns a Retention that is woven into app, which runs it from its start on.
func New(app *weft.App, records *sqlstore.Audit) (*Retention, error) {
	r := &Retention{records: records}
	return r, r.weave(app)
}

// Purge deletes old records, and returns how many. One node runs it each day, or
// when the service starts after that time.
//
//weft:schedule name=purge-audit cron="0 0 10 * * ?" zone=GMT+08 missed=once system=true
//weft:audit title="Purge audit records" action=clean
//weft:lock name=admin-purge-audit
func (r *Retention) doPurge(ctx context.Context) (int64, error) {
	return r.records.Purge(ctx, time.Now().AddDate(0, 0, -keepDays))
}
