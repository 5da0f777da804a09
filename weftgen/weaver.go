// Package weftgen is the runtime of the code that "go tool weft gen" writes. It is
// for nothing else.
//
// Go compiles generic code again for each woven method, so the little that is here
// only converts between types. The root package's weaver does the work.
package weftgen

import (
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
	weaver wiring.Weaver[*weft.Site] // nil if there is no App
	typ    reflect.Type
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
	}
	return w
}

// NewSite begins to weave the method of the given name, which a space and the name of its one
// result may follow. wrap is [Wrap].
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
		return fmt.Errorf("weft: %s is woven into a nil app; pass the result of weft.New", w.typ.Name())
	}
	return w.weaver.Finish()
}
