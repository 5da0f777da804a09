package wide

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/scope"
)

// An order is the value, argument or body whose size is swept.
type order struct {
	ID    int    `json:"id"`
	Lines []line `json:"lines"`
}

// A line is about 100 bytes, in memory and as JSON.
type line struct {
	SKU  int64  `json:"sku"`
	Note string `json:"note"`
}

// A source makes orders, and counts how many.
type source struct {
	lines []line
	made  atomic.Int64
}

func (s *source) load(_ context.Context, id int) (order, error) {
	s.made.Add(1)
	return order{id, s.lines}, nil
}

func (s *source) loadMany(ctx context.Context, ids []int) (map[int]order, error) {
	orders := make(map[int]order, len(ids))
	for _, id := range ids {
		orders[id], _ = s.load(ctx, id)
	}
	return orders, nil
}

type cached struct {
	weft cachedWeft
	*source
	local bool
}

//weft:cache name=orders key="{id}" ttl=1h shared=true local={c.local}
func (c *cached) doGet(ctx context.Context, id int) (order, error) { return c.load(ctx, id) }

//weft:cache.batch name=orders key="{ids}" ttl=1h shared=true local={c.local}
func (c *cached) doGetMany(ctx context.Context, ids []int) (map[int]order, error) {
	return c.loadMany(ctx, ids)
}

//weft:cache.put name=orders key="{id}"
func (c *cached) doPut(ctx context.Context, id int) (order, error) { return c.load(ctx, id) }

//weft:cache.evict name=orders key="{id}"
func (*cached) doEvict(_ context.Context, id int) error { return nil }

//weft:cache.evict name=orders all=true
func (*cached) doClear(context.Context) error { return nil }

//weft:cache name=searches ttl=1h local={c.local}
func (c *cached) doSearch(ctx context.Context, text string) (order, error) {
	return c.load(ctx, len(text))
}

type limited struct {
	weft  limitedWeft
	count int
}

//weft:limit count={l.count} per=1h key="{key}"
func (l *limited) doCall(_ context.Context, key string) error { return nil }

type deduped struct {
	weft dedupedWeft
	*source
}

//weft:dedupe within=1h
func (d *deduped) doPlace(ctx context.Context, o order) (order, error) { return d.load(ctx, o.ID) }

//weft:dedupe replay=1h
func (d *deduped) doFetch(ctx context.Context, id int) (order, error) { return d.load(ctx, id) }

type audited struct{ weft auditedWeft }

//weft:audit title=Save action=update
func (*audited) doSave(_ context.Context, o order) (order, error) { return o, nil }

type launched struct{ weft launchedWeft }

//weft:async delay={delay}
func (*launched) doEcho(_ context.Context, o order, delay time.Duration) (order, error) {
	return o, nil
}

type locked struct{ weft lockedWeft }

//weft:lock name="{name}" wait=1m
func (*locked) doRun(ctx context.Context, name string, work func(context.Context) error) error {
	return work(ctx)
}

type nodeJob struct {
	weft nodeJobWeft
	name string
	run  func(context.Context) error
}

//weft:schedule name={j.name} rate=1h
func (j *nodeJob) doRun(ctx context.Context) error { return j.run(ctx) }

type fleetJob struct {
	weft fleetJobWeft
	name string
	run  func(context.Context) error
}

//weft:schedule name={j.name} rate=1h
//weft:lock name={j.name}
func (j *fleetJob) doRun(ctx context.Context) error { return j.run(ctx) }

type stored struct {
	weft storedWeft
}

//weft:datasource name="{name}"
func (*stored) doOn(ctx context.Context, name string, work func(context.Context) error) error {
	return work(ctx)
}

//weft:tx
func (*stored) doTransact(ctx context.Context, work func(context.Context) error) error {
	return work(ctx)
}

type guarded struct{ weft guardedWeft }

//weft:auth perm=order:edit
func (*guarded) doEdit(context.Context) error { return nil }

type scoped struct{ weft scopedWeft }

//weft:scope dept=o.dept_id perm=order:edit
func (*scoped) doArgs(ctx context.Context) ([]any, error) { return whereArgs(scope.From(ctx)) }

func whereArgs(s scope.Scope, err error) ([]any, error) {
	_, args := s.Where(dialect.Postgres)
	return args, err
}

type tagged struct {
	weft taggedWeft
	*source
	tags []string
}

//weft:cache ttl=1h key="{id}" tags="{t.tags}"
func (t *tagged) doGet(ctx context.Context, id int) (order, error) { return t.load(ctx, id) }

//weft:cache.evict tag="{tag}"
func (*tagged) doEvict(_ context.Context, tag string) error { return nil }

type resilient struct{ weft resilientWeft }

//weft:retry
//weft:breaker key="{host}"
//weft:bulkhead key="{host}" max=100
//weft:timeout after=1m
func (*resilient) doCall(_ context.Context, host string) error { return nil }

type written struct {
	weft writtenWeft
	work func(context.Context) error
}

//weft:audit title=Place action=insert
//weft:dedupe key="{o.ID}" replay=1h
//weft:tx
func (w *written) doPlace(ctx context.Context, o order) (order, error) { return o, w.work(ctx) }

//weft:job name=ship
func (*written) doShip(_ context.Context, o order) error { return nil }
