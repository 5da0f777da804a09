package vet

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/weft/weft/internal/directive"
)

// DirectBody reports a doX body that is called or taken as a value, and so runs
// without its advice.
func DirectBody(pass *analysis.Pass) {
	for n, stack := range userNodes[*ast.Ident](pass) {
		body, ok := pass.TypesInfo.Uses[n].(*types.Func)
		if !ok {
			continue
		}
		name, ok := directive.MethodName(body.Name())
		if !ok {
			continue
		}
		t := receiver(body)
		advised := generatedMethod(pass, t, name)
		if advised == nil {
			continue
		}
		d := analysis.Diagnostic{
			Pos:     n.Pos(),
			End:     n.End(),
			Message: fmt.Sprintf("%s.%s is used directly, so it runs without its advice; use %s, or move the shared code into a plain helper", t.Obj().Name(), body.Name(), name),
		}
		// A launcher changes the results, and a body that recursed through its own
		// advice could wait for its own lock: those need a person.
		decl, _ := stack[1].(*ast.FuncDecl)
		recursive := decl != nil && pass.TypesInfo.Defs[decl.Name] == body.Origin()
		if !recursive && sameResults(body.Origin(), advised) {
			d.SuggestedFixes = replace(n.Pos(), n.End(), name)
		}
		pass.Report(d)
	}
}

// sameResults compares text, as each method has type parameters of its own.
func sameResults(a, b *types.Func) bool {
	x, y := slices.Collect(a.Signature().Results().Variables()), slices.Collect(b.Signature().Results().Variables())
	return slices.EqualFunc(x, y, func(x, y *types.Var) bool { return x.Type().String() == y.Type().String() })
}
