package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"

	"github.com/weft/weft/internal/directive"
)

// An advisedMethod is a body, or a method that implements one of a woven interface.
type advisedMethod struct {
	directives map[string]*directive.Directive // by name
	via        string                          // the interface, or ""
}

// advisedMethods holds them by their full names, as they come from more than one load.
type advisedMethods map[string]advisedMethod

func findAdvised(pkgs []*packages.Package) advisedMethods {
	found := advisedMethods{}
	for _, pkg := range pkgs {
		if pkg.Imports[weftModule+"/weftgen"] == nil {
			continue
		}
		scanned, _ := directive.Scan(token.NewFileSet(), filepath.Dir(pkg.Fset.Position(pkg.Syntax[0].Package).Filename), nil) // gen reports its errors
		if scanned == nil {
			continue
		}
		for _, t := range scanned.Types {
			obj := pkg.Types.Scope().Lookup(t.Name)
			if obj == nil { // in another build
				continue
			}
			if all, ok := obj.Type().Underlying().(*types.Interface); ok {
				found.addImplementations(pkgs, t, all)
				continue
			}
			for _, b := range t.Bodies {
				found.add(obj.Type(), pkg.Types, b.Decl.Name.Name, b.Directives, "")
			}
		}
	}
	return found
}

func (found advisedMethods) add(t types.Type, pkg *types.Package, method string, directives []*directive.Directive, via string) {
	fn, ok := lookUp(t, pkg, method)
	if !ok || len(directives) == 0 {
		return
	}
	m := advisedMethod{map[string]*directive.Directive{}, via}
	maps.Copy(m.directives, found[fn.Origin().FullName()].directives)
	for _, d := range directives { // the method's own come last, and replace its type's
		m.directives[strings.ToLower(d.Name())] = d
	}
	found[fn.Origin().FullName()] = m
}

func lookUp(t types.Type, pkg *types.Package, method string) (*types.Func, bool) {
	obj, _, _ := types.LookupFieldOrMethod(t, true, pkg, method)
	fn, ok := obj.(*types.Func)
	return fn, ok
}

func (found advisedMethods) addImplementations(pkgs []*packages.Package, t *directive.Type, all *types.Interface) {
	directives := map[string][]*directive.Directive{}
	for fn := range all.Methods() {
		directives[fn.Name()] = t.Inherited(fn.Name(), fn.Signature().Params().Len() > 0)
	}
	for fn := range all.ExplicitMethods() {
		delete(directives, fn.Name()) // it may be skipped
	}
	for _, b := range t.Bodies {
		directives[b.Name] = b.Directives
	}
	for _, pkg := range pkgs {
		for _, name := range pkg.Types.Scope().Names() {
			obj, ok := pkg.Types.Scope().Lookup(name).(*types.TypeName)
			if !ok || obj.IsAlias() || types.IsInterface(obj.Type()) || directive.IsOutputName(filepath.Base(pkg.Fset.Position(obj.Pos()).Filename)) ||
				!implements(obj.Type(), all, t.Spec.TypeParams != nil) {
				continue
			}
			for method, list := range directives {
				found.add(obj.Type(), pkg.Types, method, list, t.Name)
			}
		}
	}
}

// implements compares types by their text. For a generic interface it only counts them.
func implements(t types.Type, all *types.Interface, generic bool) bool {
	shape := func(fn *types.Func) (texts []string) {
		for _, v := range slices.Concat(slices.Collect(fn.Signature().Params().Variables()), slices.Collect(fn.Signature().Results().Variables())) {
			if texts = append(texts, ""); !generic {
				texts[len(texts)-1] = types.Unalias(v.Type()).String()
			}
		}
		return texts
	}
	for want := range all.Methods() {
		if fn, ok := lookUp(t, want.Pkg(), want.Name()); !ok || !slices.Equal(shape(fn), shape(want)) {
			return false
		}
	}
	return true
}

// reportSelfCalls reports an implementation that uses one of its own advised methods. The
// decorator is outside it, and does not see that call.
func (found advisedMethods) reportSelfCalls(pass *analysis.Pass) {
	for n, stack := range userNodes[*ast.SelectorExpr](pass) {
		decl, _ := stack[1].(*ast.FuncDecl)
		fn, _ := pass.TypesInfo.Uses[n.Sel].(*types.Func)
		self, _ := ast.Unparen(n.X).(*ast.Ident)
		if decl == nil || fn == nil || self == nil || decl.Recv == nil || len(decl.Recv.List[0].Names) == 0 ||
			pass.TypesInfo.Uses[self] != pass.TypesInfo.Defs[decl.Recv.List[0].Names[0]] {
			continue
		}
		if via := found[fn.Origin().FullName()].via; via != "" {
			pass.ReportRangef(n, "%s is called from inside the implementation, so it runs without the advice of %s; "+
				"call it on the value that %s returns, or move the shared code into a plain helper", types.ExprString(n), via, directive.DecoratorFor(via))
		}
	}
}
