package async

import "github.com/weft/weft"

// ends count an executor's tasks by how they ended.
type ends struct{ succeeded, failed, refused *weft.Counter }

func (r *Runner) meter(name string) {
	e := r.engine
	ended := func(how string) *weft.Counter {
		return e.app.Counter(weft.Series{Metric: "async.ended", Of: name, Case: how})
	}
	r.ends = ends{ended("succeeded"), ended("failed"), ended("refused")}
	p, ok := r.executor.(*pool)
	if !ok {
		return
	}
	for what, read := range map[string]func() int{
		"running":  func() int { return p.working },
		"queued":   func() int { return p.queue.len + p.overflow.len },
		"workers":  func() int { return p.Workers },
		"capacity": func() int { return p.Queue },
	} {
		e.app.Gauge(weft.Series{Metric: "async.tasks", Of: name, Case: what}, func() (n int64) {
			e.locked(func() { n = int64(read()) })
			return n
		})
	}
}

// count takes a task that never ran for refused, whatever the reason.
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
