package gen

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/directive"
)

// resolveChain turns the body's directives into its advice, in run order.
func (m *method) resolveChain() {
	g := m.part.file.g
	onType, own := m.adviceFrom(directive.FromType), m.adviceFrom(directive.FromMethod)
	for _, a := range own {
		a.inherit(onType)
	}
	kept := slices.DeleteFunc(onType, func(a *advice) bool { return slices.ContainsFunc(own, a.sameAspect) })
	var chain []*advice
	for _, a := range append(kept, own...) {
		if err := a.conflict(chain); err != nil {
			g.report(a.directive.Pos, err)
			continue
		}
		chain = append(chain, a)
	}
	slices.SortFunc(chain, func(a, b *advice) int {
		return cmp.Or(
			cmp.Compare(a.rank(), b.rank()),
			cmp.Compare(a.aspect.stage, b.aspect.stage),
			cmp.Compare(a.aspect.name, b.aspect.name),
			cmp.Compare(a.args(), b.args()),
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

// adviceFrom finds the aspects of the directives of one origin. It checks the
// names of their arguments here, as a directive that is replaced is never
// resolved, and the one that inherits from it would silently lack a misspelt one.
func (m *method) adviceFrom(origin directive.Origin) []*advice {
	f, source := m.part.file, m.body.File
	if origin == directive.FromType {
		source = m.part.decl.File
	}
	var found []*advice
	for _, d := range m.body.Directives {
		if d.Origin != origin {
			continue
		}
		aspect, err := f.view.aspect(source, d)
		if err != nil {
			f.g.report(d.Pos, err)
			continue
		}
		a := &advice{method: m, directive: d, aspect: aspect}
		for _, given := range d.Args {
			if aspect.argument(given.Name) == nil {
				f.g.report(given.Pos, aspect.unknownArgument(given.Name))
				a.misspelt = true
			}
		}
		found = append(found, a)
	}
	return found
}

func (a *advice) sameAspect(b *advice) bool { return a.aspect.fn == b.aspect.fn }

// inherit takes the arguments that the aspect lets a method's directive leave
// to its type's. If several of those select the method, the first that has one gives it.
func (a *advice) inherit(onType []*advice) {
	for _, arg := range a.aspect.arguments {
		for _, b := range onType {
			_, has := a.given(arg.name)
			if given, ok := b.directive.Arg(arg.name); ok && arg.inherit && !has && a.sameAspect(b) {
				a.inherited = append(a.inherited, given)
			}
		}
	}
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
		switch {
		case a.sameAspect(b) && (!a.aspect.repeatable || sameArgs(a.directive, b.directive)):
			return faultf("//weft:%s is repeated on %s", a.directive.Name(), a.method.bodyName()).fixf("keep one of them")
		case a.aspect.launched != nil && b.aspect.launched != nil:
			return faultf("%s and %s would both launch %s", b.aspect.name, a.aspect.name, a.method.bodyName()).fixf("keep one of them")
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
