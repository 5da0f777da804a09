package weft

import (
	"errors"
	"fmt"
	"reflect"
	"runtime/debug"
	"strings"

	"github.com/weft/weft/internal/wiring"
)

// ErrNotWoven is returned, with the method's name, by a value whose weave method
// has not succeeded, and by a copy of a woven value. The body does not run. A
// launched method has no error to return, and panics with it.
var ErrNotWoven = errors.New("the value is not woven, or is a copy; call its weave method once, and pass it by pointer")

// A weaver weaves one value: all its methods, or none. Generated code drives it
// through package weftgen.
type weaver struct {
	app     *App
	info    Info
	draft   *draft // of the method that is being woven
	methods []Info
	seals   []*wiring.Seal
	woven   []func() error
	done    []func(woven bool)
	errs    []error
}

func (a *App) newWeaver(typ reflect.Type, o wiring.Options) wiring.Weaver[*Site] {
	info := Info{Package: importPath(typ), Type: typ.Name()}
	info.instance = a.newInstance(info.Package+"."+info.Type, o.Instance)
	return &weaver{app: a, info: info}
}

// importPath gives a command's package the path that it has under test, so that
// a pointcut selects the same methods in both.
func importPath(typ reflect.Type) string {
	if typ.PkgPath() == "main" {
		if build, ok := debug.ReadBuildInfo(); ok && build.Path != "" {
			return build.Path
		}
	}
	return typ.PkgPath()
}

func (w *weaver) Method(name string, wrap wiring.Wrap, body any) *Site {
	w.draft = &draft{weaver: w, info: w.info, wrap: wrap, chain: reflect.ValueOf(body), state: map[reflect.Type]any{}}
	w.draft.info.Name, w.draft.info.Result, _ = strings.Cut(name, " ")
	return &Site{w.draft}
}

func (w *weaver) Begin(name, args string, stage int, launcher bool) bool {
	if w.app.withoutAdvice && !launcher {
		return false
	}
	d := w.draft
	d.running, d.first = Directive{name, args, Stage(stage)}, len(d.layers)
	d.info.Directives = append(d.info.Directives, d.running)
	if launcher {
		d.info.Chain = []Step{{Name: name, Args: args, Stage: StageLaunch}}
	}
	return true
}

func (w *weaver) End(launcher any, err error) {
	d := w.draft
	if d.launcher = reflect.ValueOf(launcher); err == nil {
		err = d.checkStage()
	}
	if err != nil {
		w.errs = append(w.errs, fmt.Errorf("weft: %v: %s: %w", d.info, d.running.Name, err))
	}
}

func (w *weaver) Bind(seal *wiring.Seal, fn any) {
	d := w.draft
	if seal.Intact() {
		w.errs = append(w.errs, fmt.Errorf("weft: %v is woven already; call weave once for each value", d.info))
	}
	if len(w.errs) > 0 {
		return
	}
	w.seals, w.methods = append(w.seals, seal), append(w.methods, d.build())
	chain := d.chain
	if d.launcher.IsValid() {
		chain = d.launcher.Call([]reflect.Value{chain})[0]
	}
	reflect.ValueOf(fn).Elem().Set(chain)
}

func (w *weaver) Finish() error {
	err := errors.Join(w.errs...)
	if err == nil {
		w.setSeals(true) // first, as OnWoven may call the value's methods
	}
	for i := 0; i < len(w.woven) && err == nil; i++ {
		err = w.woven[i]()
	}
	if err == nil {
		w.register()
	} else {
		w.setSeals(false)
	}
	for _, done := range w.done {
		done(err == nil)
	}
	return err
}

func (w *weaver) setSeals(woven bool) {
	for _, seal := range w.seals {
		seal.Set(woven)
	}
}

func (w *weaver) register() {
	w.info.instance.count()
	w.app.AddCheck("advisors", w.app.warnOfIdleAdvisors)
	w.app.mu.Lock()
	defer w.app.mu.Unlock()
	for _, info := range w.methods {
		w.app.methods[info.FullName()] = info
	}
}
