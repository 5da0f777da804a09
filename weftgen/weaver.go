// Package weftgen is the runtime of the code that "go tool weft gen" writes. It is
// for nothing else.
//
// Go compiles generic code again for each woven method, so the little that is here
// only converts between types. The root package's weaver does the work.
package weftgen

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/wiring"
)

// SupportsVersion2 is referred to by generated code, so that output which this
// runtime cannot run fails to compile. To fix that, run go generate.
const SupportsVersion2 = true

// A Weaver weaves one value: all its methods, or none. For each method the generated
// code calls [NewSite], then Begin and End for each directive, and last [Chain.Bind].
type Weaver struct {
	weaver wiring.Weaver[*weft.Site] // nil if there is an err
	typ    reflect.Type
	err    error // why it weaves nothing
}

// NewWeaver begins to weave the value that the pointer refers to.
func NewWeaver(pointer any, app *weft.App, options ...weft.WeaveOption) *Weaver {
	w := &Weaver{typ: reflect.TypeOf(pointer).Elem()}
	var o wiring.Options
	for _, option := range options {
		option(&o)
	}
	if app != nil {
		start, _ := weft.Lookup[wiring.Start[*weft.Site]](app, "")
		w.weaver = start(w.typ, o)
	} else {
		w.err = errors.New("is woven into a nil app; pass the result of weft.New")
	}
	return w
}

// NewDecorator is [NewWeaver] for an interface, whose value inner points to. Unless it is zero,
// methods is how many the interface had when the code was generated.
func NewDecorator(decorator, inner any, methods int, app *weft.App, options ...weft.WeaveOption) *Weaver {
	value := reflect.ValueOf(inner).Elem()
	w := &Weaver{typ: value.Type()}
	switch {
	case value.IsNil(), value.Elem().Kind() == reflect.Pointer && value.Elem().IsNil():
		w.err = errors.New("is woven around nil; pass its implementation")
	case value.Elem().Type() == reflect.TypeOf(decorator):
		w.err = errors.New("is woven already, and its advice would run twice; pass the implementation itself")
	case methods != 0 && methods != w.typ.NumMethod():
		w.err = errors.New("has other methods than when its code was generated, and a new one would run without advice; run go generate")
	default:
		return NewWeaver(inner, app, options...)
	}
	return w
}

// NewSite begins to weave a method. name is the method's name. If it has one named result, a
// space and that name follow. wrap is [Wrap].
func NewSite[A, R any](w *Weaver, name string, wrap wiring.Wrap, body weft.Func[A, R]) *weft.Site {
	return w.method(name, wrap, body)
}

// What is marked go:noinline would otherwise be copied into the code of every method.

//go:noinline
func (w *Weaver) method(name string, wrap wiring.Wrap, body any) *weft.Site {
	if w.weaver == nil {
		return nil
	}
	return w.weaver.Method(name, wrap, body)
}

// Begin reports whether a directive's aspect is to run. If so, [Weaver.End] follows.
//
//go:noinline
func (w *Weaver) Begin(name string, stage weft.Stage, args string) bool {
	return w.weaver != nil && w.weaver.Begin(name, args, int(stage), false)
}

// End takes what the aspect has returned.
//
//go:noinline
func (w *Weaver) End(err error) { w.weaver.End(nil, err) }

// BeginLauncher is [Weaver.Begin] for a launcher, and [Weaver.EndLauncher] follows.
//
//go:noinline
func (w *Weaver) BeginLauncher(name, args string) bool {
	return w.weaver != nil && w.weaver.Begin(name, args, int(weft.StageLaunch), true)
}

// EndLauncher takes what the aspect has returned.
//
//go:noinline
func (w *Weaver) EndLauncher(launcher any, err error) { w.weaver.End(launcher, err) }

//go:noinline
func (w *Weaver) bind(seal *wiring.Seal, fn any) {
	if w.weaver != nil {
		w.weaver.Bind(seal, fn)
	}
}

// Finish puts every chain in place, or reports all that is wrong and leaves the
// value unwoven.
func (w *Weaver) Finish() error {
	if w.weaver == nil {
		return fmt.Errorf("weft: %s %w", w.typ.Name(), w.err)
	}
	return w.weaver.Finish()
}
