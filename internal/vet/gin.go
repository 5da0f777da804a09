package vet

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"
)

const (
	weftModule = "github.com/weft/weft"
	ginPackage = "github.com/gin-gonic/gin"
)

// GinContext returns the analyzer that reports a *gin.Context that is passed as
// the context of an advised method or of a function of weft. It also knows the
// woven types of peers, which a caller with an interface of its own need not import.
func GinContext(peers ...*types.Package) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name: "weftgin",
		Doc:  "report a *gin.Context passed as ctx, which hides the request's caller from advice",
		Run:  func(pass *analysis.Pass) (any, error) { return runGinContext(pass, peers) },
	}
}

func runGinContext(pass *analysis.Pass, peers []*types.Package) (any, error) {
	for n := range userNodes(pass) {
		call, ok := n.(*ast.CallExpr)
		if !ok {
			continue
		}
		callee, ok := typeutil.Callee(pass.TypesInfo, call).(*types.Func)
		if !ok {
			continue
		}
		// Unlike the callee's, this signature counts the receiver of a method expression.
		params := pass.TypesInfo.TypeOf(call.Fun).(*types.Signature).Params()
		for i, arg := range call.Args[:min(len(call.Args), params.Len())] {
			pointer, ok := types.Unalias(pass.TypesInfo.TypeOf(arg)).(*types.Pointer)
			if ok && isNamed(pointer.Elem(), ginPackage, "Context") && isNamed(params.At(i).Type(), "context", "Context") && reachesWeft(pass, callee, peers) {
				reportGinContext(pass, callee, arg)
			}
		}
	}
	return nil, nil
}

func reportGinContext(pass *analysis.Pass, callee *types.Func, arg ast.Expr) {
	const suffix = ".Request.Context()"
	d := analysis.Diagnostic{
		Pos:     arg.Pos(),
		End:     arg.End(),
		Message: fmt.Sprintf("%s gets a *gin.Context, which hides the request's caller and is recycled; pass %s", callee.Name(), types.ExprString(arg)+suffix),
	}
	switch arg.(type) {
	case *ast.UnaryExpr, *ast.StarExpr: // the suffix would bind to the operand
	default:
		d.SuggestedFixes = []analysis.SuggestedFix{{
			Message:   "Pass the request's context",
			TextEdits: []analysis.TextEdit{{Pos: arg.End(), End: arg.End(), NewText: []byte(suffix)}},
		}}
	}
	pass.Report(d)
}

// reachesWeft reports whether fn is weft's own, is advised, or belongs to an
// interface that a woven type of this package, its imports or its peers
// implements with an advised method.
func reachesWeft(pass *analysis.Pass, fn *types.Func, peers []*types.Package) bool {
	if isGenerated(pass, fn.Pos()) || fn.Pkg() != nil && strings.HasPrefix(fn.Pkg().Path()+"/", weftModule+"/") {
		return true
	}
	recv := fn.Signature().Recv()
	if recv == nil {
		return false
	}
	iface, ok := recv.Type().Underlying().(*types.Interface)
	if !ok {
		return false
	}
	for _, pkg := range slices.Concat([]*types.Package{pass.Pkg}, pass.Pkg.Imports(), peers) {
		for t := range wovenTypes(pass, pkg) {
			if t.TypeParams() == nil && generatedMethod(pass, t, fn.Name()) != nil && types.Implements(types.NewPointer(t), iface) {
				return true
			}
		}
	}
	return false
}

func isNamed(t types.Type, pkgPath, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == name && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == pkgPath
}
