package vet

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"iter"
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

// has reports whether the method has one of the directives.
func (m advisedMethod) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return m.directives[name] != nil })
}

// advisedMethods holds them by their full names, as they come from more than one load.
type advisedMethods map[string]advisedMethod

func findAdvised(pkgs []*packages.Package) advisedMethods {
	found := advisedMethods{}
	for obj, t := range scannedTypes(pkgs) {
		if all, ok := obj.Type().Underlying().(*types.Interface); ok {
			found.addImplementations(pkgs, t, all)
			continue
		}
		for _, b := range t.Bodies {
			found.add(obj.Type(), obj.Pkg(), b.Decl.Name.Name, b.Directives, "")
		}
	}
	return found
}

// scannedTypes returns the types that have directives.
func scannedTypes(pkgs []*packages.Package) iter.Seq2[types.Object, *directive.Type] {
	return func(yield func(types.Object, *directive.Type) bool) {
		for _, pkg := range pkgs {
			if pkg.Imports[weftModule+"/weftgen"] == nil {
				continue
			}
			scanned, _ := directive.Scan(token.NewFileSet(), dirOf(pkg.Fset, pkg.Syntax), nil) // gen reports its errors
			if scanned == nil {
				continue
			}
			for _, t := range scanned.Types {
				// One that is not there is in another build.
				if obj := pkg.Types.Scope().Lookup(t.Name); obj != nil && !yield(obj, t) {
					return
				}
			}
		}
	}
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

// directivesOf returns those of each method of a woven interface.
func directivesOf(t *directive.Type, all *types.Interface) map[string][]*directive.Directive {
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
	return directives
}

func (found advisedMethods) addImplementations(pkgs []*packages.Package, t *directive.Type, all *types.Interface) {
	directives := directivesOf(t, all)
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
				texts[len(texts)-1] = typeText(v.Type())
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

// typeText is the same for each spelling of a type, whatever its aliases and the names of its parameters.
func typeText(t types.Type) string {
	list := func(all iter.Seq[types.Type]) (text string) {
		for t := range all {
			text += typeText(t) + ","
		}
		return "(" + text + ")"
	}
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].Name()
	case *types.Named:
		return t.Origin().String() + list(t.TypeArgs().Types())
	case *types.Map:
		return "map[" + typeText(t.Key()) + "]" + typeText(t.Elem())
	case interface{ Elem() types.Type }:
		return fmt.Sprintf("%T %s", t, typeText(t.Elem()))
	case *types.Signature:
		return "func" + typeText(t.Params()) + typeText(t.Results())
	case *types.Tuple:
		var all []types.Type
		for v := range t.Variables() {
			all = append(all, v.Type())
		}
		return list(slices.Values(all))
	case *types.Interface:
		if t.Empty() {
			return "any"
		}
	}
	return types.Unalias(t).String()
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
