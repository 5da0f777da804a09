package vet

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"
)

const (
	datasourcePackage = weftModule + "/datasource"
	txPackage         = weftModule + "/tx"
	gormPackage       = "gorm.io/gorm"
)

// DroppedDB reports a call of datasource.New whose DB is thrown away. That
// satisfies weave, and leaves each transaction empty.
func DroppedDB(pass *analysis.Pass) {
	for call, stack := range userNodes[*ast.CallExpr](pass) {
		callee := typeutil.StaticCallee(pass.TypesInfo, call)
		if callee != nil && (callee.FullName() == datasourcePackage+".New" || callee.FullName() == weftModule+"/pgxsource.New") && discards(stack[len(stack)-1], call) {
			pass.ReportRangef(call, "the DB of %s.New is dropped, and SQL that runs on the pool itself is in no transaction and on no route; "+
				"run your SQL on that DB (in GORM, as the dialector's Conn)", callee.Pkg().Name())
		}
	}
}

// GORMContext reports a GORM query that begins on a long-lived handle without
// the context that its function was given.
func GORMContext(pass *analysis.Pass) {
	for n, stack := range userNodes[*ast.CallExpr](pass) {
		method := gormMethod(pass, n)
		if method == nil || !isLongLived(pass, method.X) || !needsContext(pass, n, stack) {
			continue
		}
		ctx := contextParam(pass, stack)
		if ctx == nil {
			continue
		}
		d := analysis.Diagnostic{
			Pos:     n.Pos(),
			End:     method.End(),
			Message: "this GORM query has no context, so it runs outside the transaction and off the route; begin it with WithContext(ctx)",
		}
		// The parameter may be blank or shadowed.
		if _, seen := pass.Pkg.Scope().Innermost(n.Pos()).LookupParent(ctx.Name(), n.Pos()); seen != nil && isContext(seen.Type()) {
			d.SuggestedFixes = replace(method.X.End(), method.X.End(), ".WithContext("+ctx.Name()+")")
		}
		pass.Report(d)
	}
}

// gormMethod returns the selector of n, if n calls a method of gorm.DB.
func gormMethod(pass *analysis.Pass, n ast.Node) *ast.SelectorExpr {
	call, ok := n.(*ast.CallExpr)
	if !ok {
		return nil
	}
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return nil
	}
	if fn, _ := pass.TypesInfo.Uses[method.Sel].(*types.Func); isMethodOf(fn, gormPackage, "DB") {
		return method
	}
	return nil
}

// isLongLived reports whether the handle is a field, embedded or not, or a
// package's variable. A local one or a call's result may have a context already.
func isLongLived(pass *analysis.Pass, handle ast.Expr) bool {
	switch handle := ast.Unparen(handle).(type) {
	case *ast.SelectorExpr:
		return true
	case *ast.Ident:
		v, ok := pass.TypesInfo.Uses[handle].(*types.Var)
		return ok && (v.Kind() == types.PackageVar || !pointsTo(v.Type(), gormPackage, "DB"))
	}
	return false
}

// needsContext follows the chain of calls that begins with first.
func needsContext(pass *analysis.Pass, first ast.Node, stack []ast.Node) bool {
	for call := first; ; call, stack = stack[len(stack)-2], stack[:len(stack)-2] {
		switch gormMethod(pass, call).Sel.Name {
		case "WithContext", "Session", // may give one
			"Commit", "Rollback", "SavePoint", "RollbackTo", // on a transaction that has begun
			"DB", "Use", "Callback", "SetupJoinTable", "ToSQL", "AddError", "Get", "InstanceGet": // run no SQL
			return false
		}
		parent := stack[len(stack)-1]
		if next := gormMethod(pass, stack[len(stack)-2]); next == nil || next != parent {
			return gormMethod(pass, parent) == nil // an argument is a subquery or a group, which is not run
		}
	}
}

// contextParam returns the context parameter of the innermost function, or nil.
// That of an outer one may have ended by the time that a closure runs.
func contextParam(pass *analysis.Pass, stack []ast.Node) *types.Var {
	for _, n := range slices.Backward(stack) {
		var t types.Type
		switch n := n.(type) {
		case *ast.FuncDecl:
			t = pass.TypesInfo.TypeOf(n.Name)
		case *ast.FuncLit:
			t = pass.TypesInfo.TypeOf(n)
		}
		signature, ok := t.(*types.Signature)
		if !ok {
			continue
		}
		for param := range signature.Params().Variables() {
			if isContext(param.Type()) {
				return param
			}
		}
		break
	}
	return nil
}
