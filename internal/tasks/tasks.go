// Package tasks gives background goroutines an owner.
package tasks

import (
	"context"
	"sync"
)

// A Group runs goroutines until it is stopped. The zero Group is ready for use.
type Group struct {
	mu      sync.Mutex
	running map[*context.CancelFunc]struct{}
	idle    chan struct{} // made by Stop; closed when nothing runs any more
}

// Go runs task on a goroutine, with a context that ends with ctx or when the
// group stops. It reports false, and does nothing, if the group has stopped.
func (g *Group) Go(ctx context.Context, task func(context.Context)) bool {
	ctx, cancel := context.WithCancel(ctx)
	if !g.Add(&cancel) {
		cancel()
		return false
	}
	go func() {
		defer g.Done(&cancel)
		defer cancel()
		task(ctx)
	}()
	return true
}

// Add is [Group.Go] for a task that the caller runs itself, and ends with
// [Group.Done]. cancel must not call the group.
func (g *Group) Add(cancel *context.CancelFunc) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.idle != nil {
		return false
	}
	if g.running == nil {
		g.running = map[*context.CancelFunc]struct{}{}
	}
	g.running[cancel] = struct{}{}
	return true
}

// Done ends the task that was added with this pointer.
func (g *Group) Done(cancel *context.CancelFunc) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.running, cancel)
	if g.idle != nil && len(g.running) == 0 {
		close(g.idle)
	}
}

// Drain refuses new tasks and waits for those that run. When ctx ends it
// cancels them, and returns ctx's error.
func (g *Group) Drain(ctx context.Context) error {
	idle := g.close()
	select {
	case <-idle:
	case <-ctx.Done():
	}
	select {
	case <-idle: // even if ctx has ended too
		return nil
	default:
		g.cancelAll()
		return ctx.Err()
	}
}

// Stop is [Group.Drain] with the tasks cancelled first.
func (g *Group) Stop(ctx context.Context) error {
	g.close()
	g.cancelAll()
	return g.Drain(ctx)
}

func (g *Group) close() <-chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.idle == nil {
		g.idle = make(chan struct{})
		if len(g.running) == 0 {
			close(g.idle)
		}
	}
	return g.idle
}

func (g *Group) cancelAll() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for cancel := range g.running {
		(*cancel)()
	}
}
