// Package httpx is what HTTP filters share: the state of a request, the mapping
// of errors, the re-readable body, content types and path patterns. All of it
// works outside package web's stack too, with the default [Policy].
package httpx

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
)

// An Exchange is the state of one request. It is also the request's context and
// holds its writer, so that the three cost one allocation.
type Exchange struct {
	context.Context
	Policy  *Policy
	Writer  Writer
	Account Account

	// These are atomic because a timeout handler leaves the inner layers running.
	failure  atomic.Pointer[Failure]
	inner    atomic.Pointer[http.Request]
	answered atomic.Bool // see [Exchange.Answer]

	mu      sync.Mutex
	atEnd   []func()
	ended   bool
	pattern string
}

// A Failure is the error that a request was failed with.
type Failure struct {
	Err    error
	Status int  // the true one, whatever the renderer sent
	Late   bool // the response had begun, so it must be aborted
}

type exchangeKey struct{}

// From returns the context's Exchange, or nil outside a stack.
func From(ctx context.Context) *Exchange {
	x, _ := ctx.Value(exchangeKey{}).(*Exchange)
	return x
}

// Value implements [context.Context].
func (x *Exchange) Value(key any) any {
	switch key.(type) {
	case exchangeKey:
		return x
	case accountKey:
		return &x.Account
	}
	return x.Context.Value(key)
}

// Failure returns what [Fail] recorded, or nil.
func (x *Exchange) Failure() *Failure { return x.failure.Load() }

// Abort records that the handler has given up on the response.
func (x *Exchange) Abort(err error) {
	x.record(&Failure{Err: err, Status: http.StatusInternalServerError, Late: true})
}

// record tells x, and any stack around its own, of a failure.
func (x *Exchange) record(f *Failure) {
	for ; x != nil; x = From(x.Context) {
		x.failure.Store(f)
	}
}

// Answer calls respond in place of a handler whose response was dropped. The handler's
// failure does not count, even if its framework reports it later. x may be nil.
func (x *Exchange) Answer(respond func()) {
	x.record(nil)
	if respond(); x != nil {
		x.answered.Store(true)
	}
}

// Reach records r as the innermost form of the request, whose context has the
// user, so that outer layers can learn who that was.
func (x *Exchange) Reach(r *http.Request) {
	x.inner.Store(r)
	x.notePattern(r)
}

// notePattern copies the pattern, as a router may still be writing to a request that has timed out. x may be nil.
func (x *Exchange) notePattern(r *http.Request) {
	if x != nil && r.Pattern != "" {
		x.mu.Lock()
		defer x.mu.Unlock()
		x.pattern = r.Pattern
	}
}

// Pattern returns the last that inner layers have seen, or "".
func (x *Exchange) Pattern() string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.pattern
}

// Innermost returns the request that Reach was last given, or nil.
func (x *Exchange) Innermost() *http.Request { return x.inner.Load() }

// AtEnd calls fn when the stack has finished with the request, or now if it has.
func (x *Exchange) AtEnd(fn func()) {
	x.mu.Lock()
	if !x.ended {
		x.atEnd = append(x.atEnd, fn)
		x.mu.Unlock()
		return
	}
	x.mu.Unlock()
	fn()
}

// End calls what AtEnd was given, last first.
func (x *Exchange) End() {
	x.mu.Lock()
	x.ended = true // so atEnd no longer changes
	x.mu.Unlock()
	for _, fn := range slices.Backward(x.atEnd) {
		fn()
	}
}
