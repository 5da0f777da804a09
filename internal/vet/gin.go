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

const ginPackage = "github.com/gin-gonic/gin"

// GinContext reports a *gin.Context that is passed as the context of an advised
// method or of a function of weft. It also knows the woven types of peers, which
// a caller with an interface of its own need not import.
func GinContext(pass *analysis.Pass, peers []*types.Package) {
	for call := range userNodes[*ast.CallExpr](pass) {
		callee, ok := typeutil.Callee(pass.TypesInfo, call).(*types.Func)
		if !ok {
			continue
		}
		// Unlike the callee's, this signature counts the receiver of a method expression.
		params := pass.TypesInfo.TypeOf(call.Fun).(*types.Signature).Params()
		for i, arg := range call.Args[:min(len(call.Args), params.Len())] {
			if pointsTo(pass.TypesInfo.TypeOf(arg), ginPackage, "Context") && isContext(params.At(i).Type()) && reachesWeft(pass, callee, peers) {
				reportGinContext(pass, callee, arg)
			}
		}
	}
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
		d.SuggestedFixes = replace(arg.End(), arg.End(), suffix)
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
		for _, t := range wovenTypes(pass, pkg) {
			if t.TypeParams() == nil && generatedMethod(pass, t, fn.Name()) != nil && types.Implements(types.NewPointer(t), iface) {
				return true
			}
		}
	}
	return false
}
