package wefttest

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft/job"
)

// heldJobs is an engine that runs nothing by itself.
type heldJobs struct {
	plan    sync.Once
	planned chan struct{}
	run     func(context.Context, string, []byte, int) job.Result

	mu     sync.Mutex
	jobs   []heldJob
	seen   map[string]bool
	stamps map[string]int64
}

type heldJob struct {
	job.Message
	attempts               int
	begun, running, failed bool
	err                    string
}

func (h *heldJob) state() job.State {
	switch {
	case h.running:
		return job.Running
	case h.failed:
		return job.Failed
	case h.Due.After(time.Now()):
		return job.Delayed
	}
	return job.Ready
}

func (h *heldJob) stored() job.Stored {
	return job.Stored{Ref: h.ID, Name: h.Name, Payload: h.Payload, Attempts: h.attempts, Time: h.Due, Error: h.err}
}

func (e *heldJobs) all() []heldJob {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.jobs)
}

// change keeps each job for which do reports true.
func (e *heldJobs) change(do func(*heldJob) bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	kept := e.jobs[:0]
	for _, h := range e.jobs {
		if do(&h) {
			kept = append(kept, h)
		}
	}
	e.jobs = kept
}

// begin returns nil if the job is not waiting.
func (e *heldJobs) begin(id string) (begun *heldJob) {
	e.change(func(h *heldJob) bool {
		if h.ID == id && !h.running && !h.failed {
			h.begun, h.running = true, true
			h.attempts++
			begun = new(*h)
		}
		return true
	})
	return begun
}

func (e *heldJobs) end(id string, result job.Result) {
	e.change(func(h *heldJob) bool {
		if h.ID != id {
			return true
		}
		h.running, h.failed, h.err, h.Due = false, result.Next == job.GiveUp, result.Error, time.Now().Add(result.After)
		if result.Next == job.Postpone {
			h.attempts--
		}
		return result.Next != job.Finish
	})
}

func (*heldJobs) Start(context.Context) error { return nil }
func (*heldJobs) Close() error                { return nil }

func (e *heldJobs) Put(_ context.Context, messages []job.Message) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, m := range messages {
		if !e.seen[m.ID] && (m.Key == "" || !slices.ContainsFunc(e.jobs, func(h heldJob) bool { return h.Key == m.Key && !h.begun })) {
			e.jobs = append(e.jobs, heldJob{Message: m})
		}
		e.seen[m.ID] = true
	}
	return nil
}

func (e *heldJobs) Cancel(_ context.Context, key string) error {
	e.change(func(h *heldJob) bool { return h.Key != key || h.failed })
	return nil
}

func (e *heldJobs) Stamp(_ context.Context, key string, n int64) (int64, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.stamps[key] = max(e.stamps[key], n)
	return e.stamps[key], nil
}

func (e *heldJobs) Work(plan job.Plan) (func(context.Context) error, error) {
	e.plan.Do(func() {
		e.run = plan.Run
		close(e.planned)
	})
	return func(context.Context) error { return nil }, nil
}

func (e *heldJobs) Queues(context.Context) (queues []job.Queue, _ error) {
	for _, h := range e.all() {
		i := slices.IndexFunc(queues, func(q job.Queue) bool { return q.Name == h.Queue })
		if i < 0 {
			i, queues = len(queues), append(queues, job.Queue{Name: h.Queue, Jobs: map[job.State]int64{}})
		}
		queues[i].Jobs[h.state()]++
	}
	return queues, nil
}

func (e *heldJobs) List(_ context.Context, queue string, state job.State, limit int) (jobs []job.Stored, _ error) {
	for _, h := range e.all() {
		if h.Queue == queue && h.state() == state {
			jobs = append(jobs, h.stored())
		}
	}
	if state == job.Failed {
		slices.Reverse(jobs)
	}
	return jobs[:min(len(jobs), limit)], nil
}

func (e *heldJobs) Retry(_ context.Context, queue, ref string) (found bool, _ error) {
	e.change(func(h *heldJob) bool {
		if h.Queue == queue && h.ID == ref && h.failed {
			found, h.failed, h.attempts = true, false, 0
		}
		return true
	})
	return found, nil
}

func (e *heldJobs) Remove(_ context.Context, queue, ref string) (found bool, _ error) {
	e.change(func(h *heldJob) bool {
		is := h.Queue == queue && h.ID == ref
		found = found || is
		return !is
	})
	return found, nil
}
