package vet

import (
	"fmt"
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/analysis"

	"github.com/weft/weft/internal/directive"
)

// DirectBody returns the analyzer that reports a doX body that is called or
// taken as a value.
func DirectBody() *analysis.Analyzer {
	return &analysis.Analyzer{
		Name: "weftbody",
		Doc:  "report a doX body that is used directly, and so runs without its advice",
		Run:  runDirectBody,
	}
}

func runDirectBody(pass *analysis.Pass) (any, error) {
	for n, stack := range userNodes(pass) {
		body := usedFunc(pass, n)
		if body == nil {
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
			d.SuggestedFixes = []analysis.SuggestedFix{{
				Message:   "Use " + name,
				TextEdits: []analysis.TextEdit{{Pos: n.Pos(), End: n.End(), NewText: []byte(name)}},
			}}
		}
		pass.Report(d)
	}
	return nil, nil
}

// sameResults compares text, as each method has type parameters of its own.
func sameResults(a, b *types.Func) bool {
	x, y := a.Signature().Results(), b.Signature().Results()
	if x.Len() != y.Len() {
		return false
	}
	for i := range x.Len() {
		if x.At(i).Type().String() != y.At(i).Type().String() {
			return false
		}
	}
	return true
}
