package vet

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/weft/weft/internal/directive"
)

// Unwoven reports a woven type whose weave method is never called, and a call of
// weave whose error is dropped.
func Unwoven(pass *analysis.Pass) {
	woven := make(map[*types.Named]bool)
	for n, stack := range userNodes[*ast.Ident](pass) {
		fn, ok := pass.TypesInfo.Uses[n].(*types.Func)
		if !ok || fn.Name() != directive.WeaveMethod || !isGenerated(pass, fn.Pos()) {
			continue
		}
		woven[receiver(fn)] = true
		// The stack ends with the statement, the call and the selector.
		if call, ok := stack[len(stack)-2].(*ast.CallExpr); ok && call.Fun == stack[len(stack)-1] && discards(stack[len(stack)-3], call) {
			pass.ReportRangef(call, "the error of weave is dropped, so a missing store would show only when a method is called; return or handle it")
		}
	}
	for call, stack := range userNodes[*ast.CallExpr](pass) {
		fn := typeutil.StaticCallee(pass.TypesInfo, call)
		if fn != nil && isDecorator(pass, fn) && (discards(stack[len(stack)-1], call) || discardsError(stack[len(stack)-1])) {
			pass.ReportRangef(call, "a result of %s is dropped; check its error, and use the value that it returns, as only that has the advice", fn.Name())
		}
	}
	for _, t := range wovenTypes(pass, pass.Pkg) {
		if !woven[t] {
			pass.Reportf(t.Obj().Pos(), "%s is never woven, so its advised methods only fail; call its weave method with the App where the value is constructed", t.Obj().Name())
		}
	}
}

func isDecorator(pass *analysis.Pass, fn *types.Func) bool {
	results := fn.Signature().Results()
	if results.Len() != 2 || !isGenerated(pass, fn.Pos()) {
		return false
	}
	woven, ok := results.At(0).Type().(*types.Named)
	return ok && fn.Name() == directive.DecoratorFor(woven.Obj().Name())
}

// discardsError is for the parent of a call that has two results.
func discardsError(parent ast.Node) bool {
	switch parent := parent.(type) {
	case *ast.AssignStmt:
		return types.ExprString(parent.Lhs[len(parent.Lhs)-1]) == "_"
	case *ast.ValueSpec:
		return parent.Names[len(parent.Names)-1].Name == "_"
	}
	return false
}

// unusedDecorators reports a woven interface whose function no package calls. It can tell only
// for one that is unexported, or if a program is among the packages.
func unusedDecorators(pass *analysis.Pass, pkgs []*packages.Package) {
	program := slices.ContainsFunc(pkgs, func(p *packages.Package) bool { return p.Name == "main" })
	for _, name := range pass.Pkg.Scope().Names() {
		t, fn := pass.Pkg.Scope().Lookup(name), pass.Pkg.Scope().Lookup(directive.DecoratorFor(name))
		if _, isType := t.(*types.TypeName); !isType || fn == nil || !isGenerated(pass, fn.Pos()) || fn.Exported() && !program {
			continue
		}
		if !slices.ContainsFunc(pkgs, func(p *packages.Package) bool {
			return slices.Contains(slices.Collect(maps.Values(p.TypesInfo.Uses)), fn)
		}) {
			pass.Reportf(t.Pos(), "%s is never called, so no value has the advice of %s; wrap the implementation where it is constructed", fn.Name(), name)
		}
	}
}

// discards reports whether the parent of a call throws its first result away.
func discards(parent ast.Node, call ast.Expr) bool {
	switch parent := parent.(type) {
	case *ast.ExprStmt, *ast.GoStmt, *ast.DeferStmt:
		return true
	case *ast.AssignStmt:
		i := slices.Index(parent.Rhs, call)
		return i >= 0 && types.ExprString(parent.Lhs[i]) == "_"
	case *ast.ValueSpec:
		i := slices.Index(parent.Values, call)
		return i >= 0 && parent.Names[i].Name == "_"
	}
	return false
}
