package gen

import (
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/directive"
)

// An advice is a directive resolved for one method.
type advice struct {
	method    *method
	directive *directive.Directive
	aspect    *aspect
	inherited []directive.Arg // from the type's directive, which this one replaces
	misspelt  bool            // it has an unknown argument, which may be a required one
	options   string          // the type of the options
	settings  []setting
}

// A setting is one field of an advice's options.
type setting struct {
	field, code string
	arg         string // the argument's name
	pos         token.Pos
}

// args returns the arguments as written, and then the inherited.
func (a *advice) args() string {
	whole := directive.Directive{Args: slices.Concat(a.directive.Args, a.inherited)}
	return strings.TrimSpace(whole.String())
}

// given returns the argument of the given name, whether written or inherited.
func (a *advice) given(name string) (directive.Arg, bool) {
	if arg, ok := a.directive.Arg(name); ok {
		return arg, true
	}
	return (&directive.Directive{Args: a.inherited}).Arg(name)
}

// origin tells what an argument was written on, and so whose imports it uses.
func (a *advice) origin(name string) directive.Origin {
	if _, ok := a.directive.Arg(name); ok {
		return a.directive.Origin
	}
	return directive.FromType
}

// resolve turns the arguments into settings. It reports every fault, and
// whether the advice can be emitted.
func (a *advice) resolve() bool {
	g, d := a.method.part.file.g, a.directive
	if len(a.method.params) > 0 && takesNoParameters(a.aspect.a) {
		g.report(d.Pos, a.needsNoParameters())
		return false
	}
	if a.aspect.launched != nil && a.method.part.decorator != nil {
		g.report(d.Pos, faultf("%s would change the results of %s, which the interface fixes", a.aspect.name, a.method.fullName()).
			fixf("put it on a struct's method that calls this one"))
		return false
	}
	var err error
	if a.options, err = a.spell(a.aspect.options); err == nil && a.aspect.launched != nil {
		a.method.launched, err = a.spell(a.aspect.launched)
	}
	if err != nil {
		g.report(d.Pos, err)
		return false
	}
	for _, arg := range a.aspect.arguments {
		switch given, ok := a.given(arg.name); {
		case ok:
			if err := a.set(arg, given); err != nil {
				g.report(given.ValuePos, err)
			}
		case arg.required && !a.misspelt:
			g.report(d.Pos, faultf("%s needs the argument %s", a.aspect.name, arg.name).fixf("add %s=%s", arg.name, example(arg.fields[0].Type())))
		case arg.params != nil:
			code, err := (&value{advice: a, name: arg.name}).paramsKey(keyInput(arg.params.Type()))
			if err != nil {
				g.report(d.Pos, err)
				continue
			}
			a.settings = append(a.settings, setting{arg.params.Name(), code, arg.name, d.Pos})
		}
	}
	a.checkData()
	return true
}

// set gives the value to the first of the argument's fields that can take it.
// If none can, the error is that of the last, which by convention takes the most.
func (a *advice) set(arg *argument, given directive.Arg) error {
	if slices.ContainsFunc(arg.fields, takesError) {
		a.method.scope.Insert(types.NewVar(token.NoPos, a.method.fn.Pkg(), errName, a.method.errResult().Type()))
	}
	v, err := a.newValue(arg.name, given)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(arg.fields, v.isTextOfCall) {
		if err := v.missingBraces(false); err != nil {
			return err
		}
	}
	f := a.method.part.file
	for _, field := range arg.fields {
		imports := maps.Clone(f.imports)
		var code string
		if code, err = v.field(field.Type()); err == nil {
			a.settings = append(a.settings, setting{field.Name(), code, arg.name, given.ValuePos})
			return nil
		}
		f.imports = imports
	}
	return err
}

// spell returns a type of the aspect as it is for this method.
func (a *advice) spell(t types.Type) (string, error) {
	m := a.method
	s := speller{file: m.part.file, replace: func(t types.Type) string {
		switch {
		case types.Identical(t, a.aspect.a):
			return m.a
		case types.Identical(t, a.aspect.r):
			return m.r
		}
		return ""
	}}
	text := s.spell(t)
	if s.unspellable != nil {
		v := m.part.file.view
		return "", faultf("generated code cannot name %s, which %s uses", v.display(s.unspellable), a.aspect.name).
			fixf("in %s use only exported types and the two type arguments of its weft.Method", v.display(t))
	}
	return text, nil
}

func (a *advice) needsNoParameters() *fault {
	m := a.method
	var names []string
	for _, param := range m.params {
		names = append(names, param.tag)
	}
	f := faultf("%s is for methods that take only a context, but %s also takes %s", a.aspect.name, m.bodyName(), commas(names))
	if a.directive.Origin == directive.FromType {
		return f.fixf("leave it out with on=!%s", m.body.Name)
	}
	return f.fixf("move the directive to a method without parameters that calls %s", m.body.Name)
}

// misfit explains the type checker's objection to applying the aspect.
func (a *advice) misfit(msg string) *fault {
	m, v := a.method, a.method.part.file.view
	form := a.aspect.resultForm()
	if form == nil || !a.aspect.onSite && strings.Contains(msg, "does not satisfy") {
		return faultf("%s does not fit %s: %s", a.aspect.name, m.bodyName(), msg).fixf("change the signature or remove the directive")
	}
	returns := "only an error"
	switch {
	case len(m.results) == 1:
		returns = v.display(m.results[0].obj.Type())
	case len(m.results) > 1:
		returns = "several"
	}
	return faultf("%s needs a result of the form %s, but %s returns %s", a.aspect.name, v.display(form), m.bodyName(), returns).
		fixf("change the result or remove the directive")
}
