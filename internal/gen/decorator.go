package gen

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/directive"
)

// innerName is what expressions call the value that a decorator wraps.
const innerName = "inner"

// A decorator is the struct that stands for an interface. It embeds the inner value, so
// only the advised methods need code.
type decorator struct {
	function string // WeaveUsers
	name     string // of the struct
	inner    string // of the embedded field: an alias, since a method may have the interface's name
	methods  int    // how many the interface has, if a new one would need advice; else 0
}

func (g *generator) newDecorator(t *directive.Type) *decorator {
	return &decorator{
		function: directive.DecoratorFor(t.Name),
		name:     g.names.pickFor(t.Name+" decorator", "woven"+exported(t.Name)),
		inner:    g.names.pickFor(t.Name+" inner", directive.Unexported(t.Name)+"Inner"),
	}
}

// owner returns the type that has the generated methods.
func (p *part) owner() string {
	if p.decorator != nil {
		return p.decorator.name
	}
	return p.decl.Name
}

// target returns the code of the value that has the bodies.
func (p *part) target() string {
	if p.decorator != nil {
		return p.recv + "." + p.decorator.inner
	}
	return p.recv
}

// resolveInterface adds the interface's own methods, and the embedded ones that its directives match.
func (p *part) resolveInterface(named *types.Named) {
	g, t, all := p.file.g, p.decl, named.Underlying().(*types.Interface)
	switch at := t.Spec.Name.Pos(); {
	case !all.IsMethodSet():
		g.report(at, faultf("%s is a constraint, so it has no values to advise", t.Name).fixf("remove the directives"))
		return
	case p.file.view.pkg.Scope().Lookup(p.decorator.function) != nil:
		g.report(at, faultf("weft would generate %s, which exists", p.decorator.function).fixf("rename yours"))
		return
	case slices.ContainsFunc(slices.Collect(all.EmbeddedTypes()), func(e types.Type) bool { return !types.IsInterface(e) }):
		g.report(token.NoPos, p.file.view.whyInvalid(t.File, t.Spec.Type))
		return
	}
	own, names, used := map[string]*types.Func{}, []string{}, map[*directive.Directive]bool{}
	for fn := range all.ExplicitMethods() {
		own[fn.Name()] = fn
	}
	p.checkEmbedded(all, func(method, name string) bool {
		return own[method] != nil || slices.ContainsFunc(t.Inherited(method, true), func(d *directive.Directive) bool { return strings.EqualFold(d.Name(), name) })
	})
	bodies := slices.Clone(p.bodies)
	for fn := range all.Methods() {
		names = append(names, fn.Name())
		inherited := t.Inherited(fn.Name(), fn.Signature().Params().Len() > 0)
		switch {
		case own[fn.Name()] != nil || len(inherited) == 0:
		case !isAdvisable(fn.Signature()):
			g.report(inherited[0].Pos, faultf("//weft:%s on %s matches %s, which does not take a context.Context first and return an error last",
				inherited[0].Name(), t.Name, fn.Name()).fixf("leave it out with on=!%s, and guard it in another way", fn.Name()))
		default:
			own[fn.Name()] = fn
			decl := &ast.FuncDecl{Name: &ast.Ident{NamePos: t.Spec.Name.Pos(), Name: fn.Name()}, Type: &ast.FuncType{Func: t.Spec.Pos(), Params: &ast.FieldList{}}}
			bodies = append(bodies, &directive.Body{Name: fn.Name(), File: t.File, Decl: decl, Directives: inherited})
		}
	}
	for _, b := range bodies {
		for _, d := range b.Directives {
			used[d] = true
		}
		fn, scope := p.declare(own[b.Name], named)
		p.addMethod(b, fn, scope)
	}
	for _, d := range t.Directives {
		p.decorator.methods = all.NumMethods()
		if !used[d] {
			g.report(d.Pos, faultf("//weft:%s matches no method of %s that it can advise", d.Name(), t.Name).fixf("correct on=, or remove the directive"))
		} else {
			p.reportIdle(d, names)
		}
	}
}

// declare copies an interface's method into a scope in which expressions can be checked, as they
// are in a body's. A parameter without a name is p1, p2 and so on.
func (p *part) declare(fn *types.Func, named *types.Named) (*types.Func, *types.Scope) {
	v, sig := p.file.view, fn.Signature()
	pos := token.Pos(v.g.fset.AddFile("", -1, 2).Base())
	imports, file := v.info.Scopes[p.decl.File.AST], types.NewScope(v.pkg.Scope(), pos, pos+2, "imports")
	for _, name := range imports.Names() {
		file.Insert(imports.Lookup(name))
	}
	for param := range named.TypeParams().TypeParams() {
		file.Insert(param.Obj())
	}
	scope := types.NewScope(file, pos, pos+2, "method")
	names := newScope(nil)
	for _, name := range signatureNames(sig) {
		names.declared[name] = true
	}
	copyOf := func(list *types.Tuple, numbered bool) *types.Tuple {
		var vars []*types.Var
		for original := range list.Variables() {
			name := original.Name()
			if numbered && !isNamed(name) && len(vars) > 0 {
				name = names.pick("p" + strconv.Itoa(len(vars)))
			}
			if vars = append(vars, types.NewParam(pos, v.pkg, name, original.Type())); isNamed(name) {
				scope.Insert(vars[len(vars)-1])
			}
		}
		return types.NewTuple(vars...)
	}
	params, results := copyOf(sig.Params(), true), copyOf(sig.Results(), false)
	inner := types.NewParam(pos, v.pkg, innerName, named.Underlying())
	scope.Insert(inner)
	return types.NewFunc(pos, v.pkg, fn.Name(), types.NewSignatureType(inner, nil, nil, params, results, sig.Variadic())), scope
}

func signatureNames(sig *types.Signature) (names []string) {
	for _, v := range slices.Concat(slices.Collect(sig.Params().Variables()), slices.Collect(sig.Results().Variables())) {
		names = append(names, v.Name())
	}
	return names
}
