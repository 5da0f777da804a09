package asynqjob

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hibiken/asynq"

	"github.com/weft/weft/job"
)

func (e *engine) Queues(context.Context) (queues []job.Queue, _ error) {
	names, err := e.inspector.Queues()
	for _, full := range names {
		name, own := strings.CutPrefix(full, e.prefix)
		if !own {
			continue
		}
		q, err := e.inspector.GetQueueInfo(full)
		if err != nil {
			return nil, err
		}
		queues = append(queues, job.Queue{Name: name, Age: q.Latency, Jobs: map[job.State]int64{
			job.Ready: int64(q.Pending), job.Delayed: int64(q.Scheduled + q.Retry), job.Running: int64(q.Active), job.Failed: int64(q.Archived),
		}})
	}
	return queues, err
}

func (e *engine) List(ctx context.Context, queue string, state job.State, limit int) (jobs []job.Stored, _ error) {
	tasks, err := e.tasksIn(e.prefix+queue, state, limit)
	if isGone(err) {
		return nil, nil
	}
	for _, t := range tasks[:min(len(tasks), limit)] {
		notes, notesErr := e.notesOn(ctx, t.ID)
		s := job.Stored{Ref: t.ID, Name: t.Type, Payload: t.Payload, Attempts: t.Retried - notes.uncounted, Error: t.LastErr}
		switch state {
		case job.Failed:
			s.Attempts, s.Time = s.Attempts+1, t.LastFailedAt
		case job.Running:
			s.Attempts++
		case job.Delayed:
			s.Time = t.NextProcessAt
		case job.Ready:
		}
		jobs, err = append(jobs, s), cmp.Or(err, notesErr)
	}
	return jobs, err
}

func (e *engine) tasksIn(queue string, state job.State, limit int) ([]*asynq.TaskInfo, error) {
	size := asynq.PageSize(limit)
	switch state {
	case job.Ready:
		return e.inspector.ListPendingTasks(queue, size)
	case job.Running:
		return e.inspector.ListActiveTasks(queue, size)
	case job.Delayed:
		scheduled, err := e.inspector.ListScheduledTasks(queue, size)
		retrying, retryErr := e.inspector.ListRetryTasks(queue, size)
		tasks := slices.Concat(scheduled, retrying)
		slices.SortStableFunc(tasks, func(a, b *asynq.TaskInfo) int { return a.NextProcessAt.Compare(b.NextProcessAt) })
		return tasks, cmp.Or(err, retryErr)
	}
	// asynq lists the oldest first, so the latest are on its last two pages.
	tasks, err := e.inspector.ListArchivedTasks(queue, size)
	if err == nil && len(tasks) == limit {
		var info *asynq.QueueInfo
		if info, err = e.inspector.GetQueueInfo(queue); err != nil {
			return nil, err
		}
		full := max(info.Archived/limit, 1)
		tasks, err = e.inspector.ListArchivedTasks(queue, size, asynq.Page(full))
		last, lastErr := e.inspector.ListArchivedTasks(queue, size, asynq.Page(full+1))
		tasks, err = append(tasks, last...), cmp.Or(err, lastErr)
	}
	slices.Reverse(tasks)
	return tasks, err
}

// find returns nil for a task that is gone, or has succeeded.
func (e *engine) find(queue, id string) (*asynq.TaskInfo, error) {
	task, err := e.inspector.GetTaskInfo(e.prefix+queue, id)
	if isGone(err) || err == nil && task.State == asynq.TaskStateCompleted {
		return nil, nil
	}
	return task, err
}

func (e *engine) Retry(ctx context.Context, queue, ref string) (bool, error) {
	task, err := e.find(queue, ref)
	if task == nil || task.State != asynq.TaskStateArchived {
		return false, err
	}
	if err = e.note(ctx, ref, "uncounted", task.Retried); err == nil && task.Headers[keyHeader] != "" {
		err = e.redis.HSet(ctx, e.name("key", task.Headers[keyHeader]), ref, queue).Err()
	}
	if err == nil {
		err = e.inspector.RunTask(task.Queue, ref)
	}
	return true, err
}

func (e *engine) Remove(ctx context.Context, queue, ref string) (bool, error) {
	task, err := e.find(queue, ref)
	if task == nil {
		return false, err
	}
	if err = e.note(ctx, ref, "removed", 1); err == nil && task.Headers[keyHeader] != "" {
		err = e.forget(ctx, task.Headers[keyHeader], ref)
	}
	if err == nil {
		err = e.interrupt(task)
	}
	return true, err
}
