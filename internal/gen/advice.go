package gen

import (
	"cmp"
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
	args      string          // as written, and then the inherited
	options   string          // the type of the options
	settings  []setting
}

// A setting is one field of an advice's options.
type setting struct {
	field, code string
	arg         string // the argument's name
	pos         token.Pos
}

func (m *method) resolveChain() {
	f := m.part.file
	var chain []*advice
	for _, d := range m.body.Directives {
		source := m.body.File
		if d.Origin == directive.FromType {
			source = m.part.decl.File
		}
		aspect, err := f.view.aspect(source, d)
		if err != nil {
			f.g.report(d.Pos, err)
			continue
		}
		if d.Origin == directive.FromMethod {
			// The scanner has done this unless the two spell the aspect differently.
			chain = slices.DeleteFunc(chain, func(a *advice) bool {
				return a.aspect.fn == aspect.fn && a.directive.Origin == directive.FromType
			})
		}
		a := &advice{method: m, directive: d, aspect: aspect}
		a.inherit()
		whole := directive.Directive{Args: slices.Concat(d.Args, a.inherited)}
		a.args = strings.TrimSpace(whole.String())
		if err := a.conflict(chain); err != nil {
			f.g.report(d.Pos, err)
			continue
		}
		chain = append(chain, a)
	}
	slices.SortFunc(chain, func(a, b *advice) int {
		return cmp.Or(
			cmp.Compare(a.rank(), b.rank()),
			cmp.Compare(a.aspect.stage, b.aspect.stage),
			cmp.Compare(a.aspect.name, b.aspect.name),
			cmp.Compare(a.args, b.args),
			cmp.Compare(a.aspect.fn.Pkg().Path(), b.aspect.fn.Pkg().Path()),
		)
	})
	// Resolving in run order keeps the order of the lines out of the names picked.
	for _, a := range chain {
		if a.resolve() {
			m.chain = append(m.chain, a)
		}
	}
}

// inherit takes the arguments that the aspect lets a method's directive leave
// to its type's. If several of those select the method, the first that has one gives it.
func (a *advice) inherit() {
	if a.directive.Origin != directive.FromMethod {
		return
	}
	decl, view := a.method.part.decl, a.method.part.file.view
	for _, arg := range a.aspect.arguments {
		if _, given := a.directive.Arg(arg.name); given || !arg.inherit {
			continue
		}
		for _, d := range decl.Directives {
			given, ok := d.Arg(arg.name)
			if !ok || !d.Matches(a.method.body.Name) {
				continue
			}
			if aspect, err := view.aspect(decl.File, d); err == nil && aspect.fn == a.aspect.fn {
				a.inherited = append(a.inherited, given)
				break
			}
		}
	}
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

// rank puts a launcher outside all advice, whatever their stages.
func (a *advice) rank() int {
	if a.aspect.launched != nil {
		return 0
	}
	return 1
}

// conflict reports why the advice cannot join those before it.
func (a *advice) conflict(earlier []*advice) error {
	for _, b := range earlier {
		same := a.aspect.fn == b.aspect.fn
		switch {
		case same && (!a.aspect.repeatable || sameArgs(a.directive, b.directive)):
			return faultf("//weft:%s is repeated on %s", a.directive.Name(), a.method.bodyName()).mendf("keep one of them")
		case a.aspect.launched != nil && b.aspect.launched != nil:
			return faultf("%s and %s would both launch %s", b.aspect.name, a.aspect.name, a.method.bodyName()).mendf("keep one of them")
		}
	}
	return nil
}

func sameArgs(a, b *directive.Directive) bool {
	return len(a.Args) == len(b.Args) && !slices.ContainsFunc(a.Args, func(x directive.Arg) bool {
		y, ok := b.Arg(x.Name)
		return !ok || !slices.EqualFunc(x.Parts, y.Parts, func(p, q directive.Part) bool { return p.Text == q.Text && p.Expr == q.Expr })
	})
}

// resolve turns the arguments into settings. It reports every fault, and
// whether the advice can be emitted.
func (a *advice) resolve() bool {
	g, d := a.method.part.file.g, a.directive
	var err error
	if a.options, err = a.spell(a.aspect.options); err == nil && a.aspect.launched != nil {
		a.method.launched, err = a.spell(a.aspect.launched)
	}
	if err != nil {
		g.report(d.Pos, err)
		return false
	}
	misspelt := false
	for _, given := range d.Args {
		if a.aspect.argument(given.Name) == nil {
			g.report(given.Pos, a.aspect.unknownArgument(given.Name))
			misspelt = true
		}
	}
	for _, arg := range a.aspect.arguments {
		switch given, ok := a.given(arg.name); {
		case ok:
			if err := a.set(arg, given); err != nil {
				g.report(given.ValuePos, err)
			}
		case arg.required && !misspelt:
			g.report(d.Pos, faultf("%s needs the argument %s", a.aspect.name, arg.name).mendf("add %s=%s", arg.name, example(arg.fields[0].Type())))
		case arg.params != nil:
			code, err := (&value{advice: a, name: arg.name}).paramsKey(keyInput(arg.params.Type()))
			if err != nil {
				g.report(d.Pos, err)
				continue
			}
			a.settings = append(a.settings, setting{arg.params.Name(), code, arg.name, d.Pos})
		}
	}
	return true
}

// set gives the value to the first of the argument's fields that can take it.
// If none can, the error is that of the last, which by convention takes the most.
func (a *advice) set(arg *argument, given directive.Arg) error {
	v, err := a.newValue(arg.name, given)
	if err != nil {
		return err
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
			mendf("in %s use only exported types and the two type arguments of its weft.Method", v.display(t))
	}
	return text, nil
}

// misfit explains the type checker's objection to applying the aspect.
func (a *advice) misfit(msg string) *fault {
	m, v := a.method, a.method.part.file.view
	if _, anyResult := a.aspect.r.(*types.TypeParam); anyResult || strings.Contains(msg, "does not satisfy") {
		return faultf("%s does not fit %s: %s", a.aspect.name, m.bodyName(), msg).mendf("change the signature or remove the directive")
	}
	returns := "only an error"
	switch {
	case len(m.results) == 1:
		returns = v.display(m.results[0].obj.Type())
	case len(m.results) > 1:
		returns = "several"
	}
	return faultf("%s needs a result of the form %s, but %s returns %s", a.aspect.name, v.display(a.aspect.r), m.bodyName(), returns).
		mendf("change the result or remove the directive")
}
