package async

import "github.com/weft/weft"

// ends count an executor's tasks by how they ended.
type ends struct{ succeeded, failed, refused *weft.Counter }

func newEnds(app *weft.App, executor string) ends {
	ended := func(how string) *weft.Counter {
		return app.Counter(weft.Series{Metric: "async.ended", Of: executor, Case: how})
	}
	return ends{ended("succeeded"), ended("failed"), ended("refused")}
}

func (e *engine) meterPool(p *pool) {
	gauge := func(metric, what string, read func() int) {
		e.app.Gauge(weft.Series{Metric: metric, Of: p.Name, Case: what}, func() (n int64) {
			e.locked(func() { n = int64(read()) })
			return n
		})
	}
	gauge("async.tasks", "running", func() int { return p.working })
	gauge("async.tasks", "queued", func() int { return p.queue.len + p.overflow.len })
	gauge("async.capacity", "running", func() int { return p.Workers })
	gauge("async.capacity", "queued", func() int { return p.Queue })
}

// count counts a task's end. One that never ran counts as refused, whatever the reason.
func (c ends) count(ran bool, err error) {
	switch {
	case !ran:
		c.refused.Add(1)
	case err != nil:
		c.failed.Add(1)
	default:
		c.succeeded.Add(1)
	}
}
