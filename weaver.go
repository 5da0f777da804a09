package weft

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// A Weaver weaves one value: all its methods, or none. It is for generated code.
type Weaver struct {
	app     *App
	info    Info
	methods []Info
	binds   []func()
	errs    []error
}

// NewWeaver begins to weave a value of type T.
func NewWeaver[T any](app *App, options ...WeaveOption) *Weaver {
	typ := reflect.TypeFor[T]()
	w := &Weaver{app: app, info: Info{Package: typ.PkgPath(), Type: typ.Name()}}
	for _, option := range options {
		option(w)
	}
	if app != nil && w.info.instance.name == "" {
		w.info.instance = app.nextInstance(w.info.Package + "." + w.info.Type)
	}
	return w
}

// Finish puts every chain in place, or reports all that is wrong and leaves the
// value as it was.
func (w *Weaver) Finish() error {
	if w.app == nil {
		return fmt.Errorf("weft: %s is woven into a nil app; pass the result of weft.New", w.info.Type)
	}
	if len(w.errs) > 0 {
		return errors.Join(w.errs...)
	}
	for _, bind := range w.binds {
		bind()
	}
	w.app.mu.Lock()
	defer w.app.mu.Unlock()
	for _, info := range w.methods {
		w.app.methods[info.FullName()] = info
	}
	return nil
}

// NewMethod begins to weave the method of the given name. It is for generated code.
func NewMethod[A, R any](w *Weaver, name string, body Func[A, R]) *Method[A, R] {
	m := &Method[A, R]{weaver: w, info: w.info, body: body}
	m.info.Name = name
	return m
}

// Apply runs a directive's aspect on m. It is for generated code.
func Apply[A, R, O any](m *Method[A, R], d Directive, aspect func(*Method[A, R], O) error, options O) {
	if m.App() == nil || m.App().plain {
		return
	}
	before := len(m.layers)
	m.apply(d, func() error {
		if err := aspect(m, options); err != nil {
			return err
		}
		// The generated documentation and "weft explain" trust the declared stage.
		added := m.layers[before:]
		if len(added) > 0 && !slices.ContainsFunc(added, func(l layer[A, R]) bool { return l.Stage == d.Stage }) {
			return fmt.Errorf("the aspect declares stage %v but advises at %v; use its Stage constant for both", d.Stage, added[0].Stage)
		}
		return nil
	})
}

func (m *Method[A, R]) apply(d Directive, aspect func() error) {
	m.source = d
	m.info.Directives = append(m.info.Directives, d)
	if err := aspect(); err != nil {
		m.weaver.errs = append(m.weaver.errs, fmt.Errorf("weft: %v: %s: %w", m.info, d.Name, err))
	}
}
