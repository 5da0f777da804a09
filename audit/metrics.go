package audit

import (
	"sync/atomic"

	"github.com/weft/weft"
)

// A total is counted for [Stats] and, if the App has metrics, for those.
type total struct {
	n      atomic.Int64
	metric *weft.Counter
}

func (t *total) add(n int) {
	t.n.Add(int64(n))
	t.metric.Add(n)
}

// publish waits for the App's start, since [weft.WithMetrics] may follow [Use].
func (t *Trail) publish() {
	t.delivered.metric = t.app.Counter(weft.Series{Metric: "audit.records", Case: "shipped"})
	t.setAside = t.app.Counter(weft.Series{Metric: "audit.records", Case: "set_aside"})
	t.app.Gauge(weft.Series{Metric: "audit.backlog"}, func() int64 { return t.journal.Backlog().Records })
}

// Stats describe a trail.
type Stats struct {
	Backlog  int64 // records that have not been delivered
	Bytes    int64 // that the journal takes
	MaxBytes int64
	Shipped  int64 // by this process
	SetAside int64 // refused records and damaged parts of the journal that wait in set-aside.jsonl
	Outage   error // why records are not being delivered, or nil
	Refusing error // why new calls are refused, or nil
}

// Stats returns the trail's present state.
func (t *Trail) Stats() Stats {
	backlog := t.journal.Backlog()
	s := Stats{
		Backlog: backlog.Records, Bytes: backlog.Bytes, MaxBytes: t.config.MaxBytes,
		Shipped: t.delivered.n.Load(), SetAside: t.waiting.of(t.asidePath()), Refusing: t.refusal(),
	}
	if outage := t.outage.Load(); outage != nil {
		s.Outage = *outage
	}
	return s
}
