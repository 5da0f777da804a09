package gen

import (
	"go/types"
	"slices"

	"github.com/weft/weft/internal/directive"
)

// checkPromoted reports the methods of embedded fields that a directive on the
// type matches, since they would silently run without its advice.
func (p *part) checkPromoted(t types.Type) {
	fields, ok := t.Underlying().(*types.Struct)
	if !ok || len(p.decl.Directives) == 0 {
		return
	}
	methods := types.NewMethodSet(types.NewPointer(t))
	p.checkPatterns(methods)
	for selection := range methods.Methods() {
		fn := selection.Obj().(*types.Func)
		if len(selection.Index()) == 1 || !isAdvisable(fn.Signature()) {
			continue
		}
		name := publicName(fn)
		if own := methods.Lookup(nil, name); name == "" || own != nil && len(own.Index()) == 1 ||
			slices.ContainsFunc(p.decl.Bodies, func(b *directive.Body) bool { return b.Name == name }) {
			continue
		}
		if i := slices.IndexFunc(p.decl.Directives, func(d *directive.Directive) bool { return d.Matches(name) }); i >= 0 {
			field := fields.Field(selection.Index()[0])
			p.file.g.report(field.Pos(), faultf("//weft:%s on %s matches %s, which is promoted from %s and would run without it",
				p.decl.Directives[i].Name(), p.decl.Name, name, field.Name()).
				fixf("write a one-line %s that calls it, or narrow the directive with on=", directive.BodyPrefix+name))
		}
	}
}

// checkPatterns reports each pattern of an on= that matches no method. One typo
// among several would otherwise leave methods without their advice.
func (p *part) checkPatterns(methods *types.MethodSet) {
	var names []string
	for selection := range methods.Methods() {
		if name := publicName(selection.Obj().(*types.Func)); name != "" {
			names = append(names, name)
		}
	}
	for _, d := range p.decl.Directives {
		p.reportIdle(d, names)
	}
}

func (p *part) reportIdle(d *directive.Directive, methods []string) {
	for _, pattern := range d.IdlePatterns(methods) {
		p.file.g.report(d.Pos, faultf("the pattern %s in on= matches no method of %s", pattern, p.decl.Name).fixf("correct it, or remove it"))
	}
}

// publicName returns the name by which callers reach fn, or "" if they cannot.
// The body of a woven type stands for a method that may not be generated yet.
func publicName(fn *types.Func) string {
	if fn.Exported() {
		return fn.Name()
	}
	name, isBody := directive.MethodName(fn.Name())
	field, _, _ := types.LookupFieldOrMethod(fn.Signature().Recv().Type(), true, fn.Pkg(), directive.FieldName)
	if isBody && field != nil {
		return name
	}
	return ""
}

func isAdvisable(sig *types.Signature) bool {
	params, results := sig.Params(), sig.Results()
	return params.Len() > 0 && isContext(params.At(0).Type()) &&
		results.Len() > 0 && isError(results.At(results.Len()-1).Type())
}
