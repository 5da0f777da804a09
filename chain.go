package weft

import (
	"context"
	"errors"
	"fmt"
)

// ErrNotWoven is returned, with the method's name, by a value whose weave method
// has not succeeded, and by a copy of a woven value. The body does not run. A
// launched method has no error to return, and panics with it.
var ErrNotWoven = errors.New("the value is not woven, or is a copy; call its weave method once, and pass it by pointer")

func notWoven(method string) error { return fmt.Errorf("weft: %s: %w", method, ErrNotWoven) }

// A seal marks a function as woven. It knows its own address, because a copy's
// chain would run the body on the original.
type seal struct {
	_    noCopy
	self *seal
}

// claim reports whether the function beside s may be set. If so, [Weaver.Finish]
// seals it.
func (s *seal) claim(d *draft) bool {
	w := d.weaver
	if s.self == s {
		w.errs = append(w.errs, fmt.Errorf("weft: %v is woven already; call weave once for each value", d.info))
		return false
	}
	w.seals = append(w.seals, s)
	return true
}

// noCopy makes go vet report copies.
type noCopy struct{}

func (*noCopy) Lock()   {}
func (*noCopy) Unlock() {}

// A Chain holds one method's body inside its advice. It is for generated code.
type Chain[A, R any] struct {
	seal seal
	fn   Func[A, R]
}

// Bind builds m's chain, which takes effect at [Weaver.Finish].
//
//go:noinline
func (c *Chain[A, R]) Bind(m *Method[A, R]) {
	if m.App() != nil && c.seal.claim(m.draft) {
		c.fn = m.build()
	}
}

// Func returns the function to call.
func (c *Chain[A, R]) Func(method string) Func[A, R] {
	if c.seal.self == &c.seal {
		return c.fn
	}
	return func(context.Context, A) (none R, _ error) { return none, notWoven(method) }
}

// A Launch is a [Chain] inside a [Launcher]. It is for generated code.
type Launch[A, L any] struct {
	seal seal
	fn   func(context.Context, A) L
}

// BindLauncher runs a launcher's aspect on m and builds the chain, which takes
// effect at [Weaver.Finish]. It is for generated code.
func BindLauncher[A, R, L, O any](
	l *Launch[A, L], m *Method[A, R], d Directive,
	aspect func(*Method[A, R], O) (Launcher[A, R, L], error), options O,
) {
	if m.App() == nil {
		return
	}
	m.draft.begin(d)
	if launcher, err := aspect(m, options); m.draft.endLaunch(err) && l.seal.claim(m.draft) {
		l.fn = launcher(m.build())
	}
}

// Func returns the function to call.
func (l *Launch[A, L]) Func(method string) func(context.Context, A) L {
	if l.seal.self != &l.seal {
		panic(notWoven(method))
	}
	return l.fn
}
