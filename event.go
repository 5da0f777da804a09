package weft

import (
	"context"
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
	a.listeners = append(a.listeners, listener)
}

// Report passes an event to the App's listeners. Aspects call it for something unusual, such
// as a retry, and not for every call.
func (a *App) Report(ctx context.Context, e Event) {
	a.mu.RLock()
	listeners := a.listeners
	a.mu.RUnlock()
	for _, listener := range listeners {
		listener(ctx, e)
	}
}
