package bulkhead

import (
	"context"
	"sync/atomic"
)

// A place is the context of a call that has been admitted. Nested calls share it, and may still hold
// it after that call has returned.
type place struct {
	context.Context
	in      *compartment
	outer   *place
	calls   atomic.Int64 // the last to leave frees it
	release func()       // gives up its lease; nil without one
	counted bool         // among those that are running
}

// placeKey is the same for all, since a cache's refresh copies a context by the keys that earlier loads asked for.
type placeKey struct{}

func (p *place) Value(key any) any {
	if key == (placeKey{}) {
		return p
	}
	return p.Context.Value(key)
}

// placeOf returns the place that the call of ctx has in the compartment, or nil.
func (c *compartment) placeOf(ctx context.Context) *place {
	p, _ := ctx.Value(placeKey{}).(*place)
	for p != nil && (p.in != c || p.calls.Load() == 0) {
		p = p.outer
	}
	return p
}

// join adds a nested call to the place. It reports false if the place has been freed.
func (p *place) join() bool {
	for n := p.calls.Load(); n > 0; n = p.calls.Load() {
		if p.calls.CompareAndSwap(n, n+1) {
			return true
		}
	}
	return false
}

func (p *places) leave(own *place) {
	if own.calls.Add(-1) > 0 {
		return
	}
	defer own.in.local.Release(1)
	if own.counted {
		p.running.Add(-1)
	}
	if own.release != nil {
		own.release()
	}
}
