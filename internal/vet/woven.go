package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/weft/weft/internal/directive"
)

// userNodes yields every node outside tests and weft's output, with its ancestors.
func userNodes(pass *analysis.Pass) iter.Seq2[ast.Node, []ast.Node] {
	return func(yield func(ast.Node, []ast.Node) bool) {
		more := true
		for _, f := range pass.Files {
			if isGenerated(pass, f.Package) || strings.HasSuffix(pass.Fset.Position(f.Package).Filename, "_test.go") {
				continue
			}
			ast.PreorderStack(f, nil, func(n ast.Node, stack []ast.Node) bool {
				more = more && yield(n, stack)
				return more
			})
		}
	}
}

// isGenerated works for other packages too: export data keeps file names.
func isGenerated(pass *analysis.Pass, pos token.Pos) bool {
	return directive.IsOutputName(filepath.Base(pass.Fset.Position(pos).Filename))
}

// receiver returns the declared type that fn is a method of, or nil.
func receiver(fn *types.Func) *types.Named {
	recv := fn.Origin().Signature().Recv()
	if recv == nil {
		return nil
	}
	t := types.Unalias(recv.Type())
	if pointer, ok := t.(*types.Pointer); ok {
		t = types.Unalias(pointer.Elem())
	}
	if named, ok := t.(*types.Named); ok {
		return named.Origin()
	}
	return nil
}

// generatedMethod returns the method of that name that weft wrote for t, or nil.
func generatedMethod(pass *analysis.Pass, t *types.Named, name string) *types.Func {
	if t == nil {
		return nil
	}
	for m := range t.Methods() {
		if m.Name() == name && isGenerated(pass, m.Pos()) {
			return m
		}
	}
	return nil
}

// wovenTypes yields the package's woven types.
func wovenTypes(pass *analysis.Pass, pkg *types.Package) iter.Seq[*types.Named] {
	return func(yield func(*types.Named) bool) {
		for _, name := range pkg.Scope().Names() {
			obj, ok := pkg.Scope().Lookup(name).(*types.TypeName)
			if !ok {
				continue
			}
			if t, ok := obj.Type().(*types.Named); ok && generatedMethod(pass, t, directive.WeaveMethod) != nil && !yield(t) {
				return
			}
		}
	}
}

// usedFunc returns the function or method that the node names, or nil.
func usedFunc(pass *analysis.Pass, n ast.Node) *types.Func {
	id, _ := n.(*ast.Ident)
	fn, _ := pass.TypesInfo.Uses[id].(*types.Func)
	return fn
}
