package weft

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	// defaultStopTimeout bounds a Stop whose context sets no deadline.
	defaultStopTimeout = 30 * time.Second
	// stopGrace lets a hook notice that the deadline has passed, release what it
	// holds and say what was left undone.
	stopGrace = 50 * time.Millisecond
)

// ErrStopped is returned for work that is handed to an App after [App.Stop].
var ErrStopped error = &Error{Code: Unavailable, Message: "the service is stopping"}

type phase int

const (
	created phase = iota
	running
	stopped
)

type lifecycle struct {
	turn chan struct{} // held throughout Start and Stop; unlike a mutex, it can be waited for with a deadline

	mu      sync.Mutex
	phase   phase
	hooks   []Hook
	started int // hooks[:started] have started
	checks  map[string]func() error
}

// AddHook adds a component to the life cycle. If the App is running already,
// the component is started now.
func (a *App) AddHook(ctx context.Context, hook Hook) error {
	l := &a.life
	l.mu.Lock()
	current := l.phase
	if current == created {
		l.hooks = append(l.hooks, hook)
	}
	l.mu.Unlock()
	switch current {
	case created:
		return nil
	case stopped:
		return ErrStopped
	default:
		return l.join(ctx, hook)
	}
}

// join starts a hook of a running App.
func (l *lifecycle) join(ctx context.Context, hook Hook) error {
	if err := hook.start(ctx); err != nil {
		return err
	}
	l.mu.Lock()
	late := l.phase == stopped
	if !late {
		l.hooks = append(l.hooks, hook)
		l.started = len(l.hooks)
	}
	l.mu.Unlock()
	if late {
		return errors.Join(ErrStopped, stopAll(ctx, []Hook{hook}))
	}
	return nil
}

// Running reports whether Start has succeeded and Stop has not been called.
func (a *App) Running() bool { return a.life.isIn(running) }

// Stopping reports whether Stop has begun, or Start has failed. It is true before
// the first hook is drained, so a component can take no more work while it waits its turn.
func (a *App) Stopping() bool { return a.life.isIn(stopped) }

func (l *lifecycle) isIn(p phase) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.phase == p
}

// AddCheck adds a check that can run only when everything is woven, such as whether an
// eviction names a cache that exists. The next [App.Start] runs it. It replaces a pending
// check of the same name.
func (a *App) AddCheck(name string, check func() error) {
	a.life.mu.Lock()
	defer a.life.mu.Unlock()
	a.life.checks[name] = check
}

// Start runs the pending checks, reporting all that fail, then starts the hooks
// in the order in which they were added. If anything fails, what had started is
// stopped again and the App cannot be used. On a running App, Start runs only
// the checks of what has been woven since.
func (a *App) Start(ctx context.Context) error {
	l := &a.life
	if err := l.takeTurn(ctx); err != nil {
		return err
	}
	defer func() { <-l.turn }()

	l.mu.Lock()
	current, checks := l.phase, l.checks
	l.checks = map[string]func() error{}
	l.mu.Unlock()
	if current == stopped {
		return ErrStopped
	}
	var err error
	for _, name := range slices.Sorted(maps.Keys(checks)) {
		err = errors.Join(err, checks[name]())
	}
	if current == running {
		return err
	}
	if err == nil {
		err = l.startHooks(ctx)
	}
	if err != nil {
		// The rollback needs time of its own when a deadline is what failed the start.
		return errors.Join(err, stopAll(context.WithoutCancel(ctx), l.end()))
	}
	return nil
}

// startHooks holds no lock while a hook starts, as that hook may add others.
func (l *lifecycle) startHooks(ctx context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for ; l.started < len(l.hooks); l.started++ {
		hook := l.hooks[l.started]
		l.mu.Unlock()
		err := hook.start(ctx)
		l.mu.Lock()
		if err != nil {
			return err
		}
	}
	l.phase = running
	return nil
}

// Stop drains and then stops the hooks, each in reverse order, and returns all
// their errors. It gives up on a hook 50 ms after ctx ends, and goes on with the
// next. A context without a deadline gets one of 30 seconds. So does one that is
// cancelled already, as the context of [os/signal.NotifyContext] is by then.
// Calls after the first do nothing.
func (a *App) Stop(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := withStopDeadline(ctx)
	defer cancel()
	l := &a.life
	if err := l.takeTurn(ctx); err != nil {
		return err
	}
	defer func() { <-l.turn }()
	return stopAll(ctx, l.end())
}

func (l *lifecycle) takeTurn(ctx context.Context) error {
	select {
	case l.turn <- struct{}{}: // a free turn is taken even if ctx has ended
		return nil
	default:
	}
	select {
	case l.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("weft: another Start or Stop is under way: %w", ctx.Err())
	}
}

// end marks the App stopped and returns the hooks that hold something.
func (l *lifecycle) end() []Hook {
	l.mu.Lock()
	defer l.mu.Unlock()
	var live []Hook
	for i, hook := range l.hooks {
		if i < l.started || hook.Start == nil {
			live = append(live, hook)
		}
	}
	l.phase, l.hooks, l.started = stopped, nil, 0
	return live
}

func withStopDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	if _, ok := ctx.Deadline(); ok {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, defaultStopTimeout)
}

func stopAll(ctx context.Context, hooks []Hook) error {
	ctx, cancel := withStopDeadline(ctx)
	defer cancel()
	var errs []error
	for _, hook := range slices.Backward(hooks) {
		errs = append(errs, hook.end(ctx, hook.Drain))
	}
	for _, hook := range slices.Backward(hooks) {
		errs = append(errs, hook.end(ctx, hook.Stop))
	}
	return errors.Join(errs...)
}
