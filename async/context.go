package async

import (
	"context"
	"time"
)

// A taskContext is context.WithCancel of the task's detached context, made only
// when somebody asks for its channel, which a short task seldom does.
type taskContext task

type cancelable struct {
	context.Context
	cancel context.CancelFunc
}

type taskKey struct{}

func (*taskContext) Deadline() (time.Time, bool) { return time.Time{}, false }

func (c *taskContext) Done() <-chan struct{} {
	if c.made.Load() == nil {
		ctx, cancel := context.WithCancel(c.detached)
		if !c.made.CompareAndSwap(nil, &cancelable{ctx, cancel}) {
			cancel()
		}
	}
	made := c.made.Load()
	if c.ended.Load() {
		made.cancel()
	}
	return made.Done()
}

func (c *taskContext) Err() error {
	if !c.ended.Load() {
		return nil
	}
	<-c.Done()
	return context.Canceled
}

func (c *taskContext) Value(key any) any {
	if key == (taskKey{}) {
		return (*task)(c)
	}
	if made := c.made.Load(); made != nil {
		return made.Value(key) // by which package context links a child without a goroutine
	}
	return c.detached.Value(key)
}

func (t *task) context() context.Context { return (*taskContext)(t) }

func (t *task) endContext() {
	t.ended.Store(true)
	if made := t.made.Load(); made != nil {
		made.cancel()
	}
}

// current returns the running task of the engine that ctx is derived from, or nil.
func (e *engine) current(ctx context.Context) *task {
	if t, _ := ctx.Value(taskKey{}).(*task); t != nil && t.runner.engine == e && t.phase == running {
		return t
	}
	return nil
}
