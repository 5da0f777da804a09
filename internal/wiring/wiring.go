// Package wiring connects package weftgen to the weaver in the root package, which
// then need not export it.
package wiring

import (
	"context"
	"reflect"
	"sync/atomic"
)

// Options are what the arguments of a weave method set.
type Options struct{ Instance string }

// Start is a resource of every App. It begins to weave a value of the given type.
// Site is *weft.Site.
type Start[Site any] func(reflect.Type, Options) Weaver[Site]

// A Weaver weaves one value, one method after another.
type Weaver[Site any] interface {
	// Method begins the next method, whose body is a weft.Func. A space and the name of
	// its one result may follow its own.
	Method(name string, wrap Wrap, body any) Site
	// Begin reports whether a directive's aspect is to run. If so, End takes its
	// results: the launcher, if it is one, and the error.
	Begin(name, args string, stage int, launcher bool) bool
	End(launcher any, err error)
	// Bind stores the method's chain in *fn, and has Finish set the seal.
	Bind(seal *Seal, fn any)
	// Finish puts every chain in place, or none.
	Finish() error
}

// Wrap puts a layer around next. Both next and the result are a weft.Func.
type Wrap func(l *Layer, next any) any

// A Layer is advice that fits a method of any type. It has one of three kinds.
type Layer struct {
	// Call is a weft.UntypedFunc that ends in Next, which Wrap sets.
	Call, Next func(ctx context.Context, args, result any) error

	Observer interface {
		Begin(context.Context) context.Context
		End(context.Context, error)
	}

	Meter *Meter
}

// A Span is one call inside a layer's Observer or Meter.
type Span struct {
	Layer  *Layer
	Ctx    context.Context
	Args   any // of a call that has returned an error to a Meter
	sample sample
}

// Begin may replace Ctx.
func (s *Span) Begin() {
	if m := s.Layer.Meter; m == nil {
		s.Ctx = s.Layer.Observer.Begin(s.Ctx)
	} else if n := m.Calls.Add(1); n >= m.nextTimed.Load() {
		s.sample = m.time(n)
	}
}

// End takes a pointer, so that it can be deferred.
func (s *Span) End(err *error) {
	m := s.Layer.Meter
	if m == nil {
		s.Layer.Observer.End(s.Ctx, *err)
		return
	}
	if s.sample.weight > 0 {
		m.end(s.sample)
	}
	if *err != nil {
		m.Failed(s.Ctx, s.Args, *err)
	}
}

// A Seal marks a method as woven. It holds its own address, because the chain in a
// copy of the value would run the body on the original. go vet reports such a copy.
type Seal struct{ self atomic.Pointer[Seal] }

// Intact reports whether the seal is set, and is not a copy.
func (s *Seal) Intact() bool { return s.self.Load() == s }

// Set sets the seal, or removes it.
func (s *Seal) Set(woven bool) {
	if woven {
		s.self.Store(s)
	} else {
		s.self.Store(nil)
	}
}
