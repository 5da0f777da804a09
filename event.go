package weft

import (
	"context"
	"slices"
	"time"
)

// An Event is something that advice has done during a call, such as a retry.
type Event struct {
	Name string // as "retry"
	Of   string // as the method's full name
	// Err is the cause, if there is one.
	Err error
	// Wait is how long the call has waited, or is about to.
	Wait time.Duration
	// Args is the struct of the call's arguments, for [EventFailed] alone. It may hold
	// secrets, so a listener must not keep it.
	Args any
}

// EventFailed is the name of the event for a woven method that returns an error or panics.
// Only an App with [WithMetrics] reports it.
const EventFailed = "failed"

// Listen adds a function that is called for each [Event], on the call's goroutine. otelweft
// uses it to add events to spans.
func (a *App) Listen(listener func(context.Context, Event)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.listeners.Store(new(append(slices.Clone(a.currentListeners()), listener)))
}

// Report passes an event to the App's listeners. Aspects call it for something unusual, such
// as a retry, and not for every call.
func (a *App) Report(ctx context.Context, e Event) {
	for _, listener := range a.currentListeners() {
		listener(ctx, e)
	}
}

// currentListeners takes no lock, as a flood of refused calls would contend for it.
func (a *App) currentListeners() []func(context.Context, Event) {
	if listeners := a.listeners.Load(); listeners != nil {
		return *listeners
	}
	return nil
}
