package weft

import (
	"context"
	"fmt"
	"time"
)

// A Hook ties a component to the App's life cycle. Any function may be nil.
type Hook struct {
	// Name identifies the component in errors.
	Name string
	// Start must return promptly. Its context does not outlive it.
	Start func(context.Context) error
	// Drain and Stop are called once if Start succeeded or is nil, and must return
	// when their context ends. Every hook is drained before any is stopped, so
	// Drain is for ending work that needs other components.
	Drain, Stop func(context.Context) error
}

func (h Hook) start(ctx context.Context) error {
	err := ctx.Err()
	if err == nil && h.Start != nil {
		Protect(func() error { return h.Start(ctx) }, func(e error) { err = e })
	}
	if err != nil {
		return fmt.Errorf("weft: start %s: %w", h.Name, err)
	}
	return nil
}

// end runs the hook's Drain or Stop.
func (h Hook) end(ctx context.Context, step func(context.Context) error) error {
	if step == nil {
		return nil
	}
	if err := within(ctx, step); err != nil {
		return fmt.Errorf("weft: stop %s: %w", h.Name, err)
	}
	return nil
}

// within gives up on step shortly after ctx ends.
func within(ctx context.Context, step func(context.Context) error) error {
	done := make(chan error, 1)
	go Protect(func() error { return step(ctx) }, func(err error) { done <- err })
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(stopGrace):
		return fmt.Errorf("still running: %w", ctx.Err())
	}
}
