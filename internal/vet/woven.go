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

// userNodes yields each node of type N outside tests and weft's output, with its ancestors.
func userNodes[N ast.Node](pass *analysis.Pass) iter.Seq2[N, []ast.Node] {
	return func(yield func(N, []ast.Node) bool) {
		more := true
		for _, f := range pass.Files {
			if isGenerated(pass, f.Package) || strings.HasSuffix(pass.Fset.Position(f.Package).Filename, "_test.go") {
				continue
			}
			ast.PreorderStack(f, nil, func(n ast.Node, stack []ast.Node) bool {
				if n, ok := n.(N); ok && more {
					more = yield(n, stack)
				}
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

// wovenTypes returns the package's woven types.
func wovenTypes(pass *analysis.Pass, pkg *types.Package) (woven []*types.Named) {
	for _, name := range pkg.Scope().Names() {
		if obj, ok := pkg.Scope().Lookup(name).(*types.TypeName); ok {
			if t, ok := obj.Type().(*types.Named); ok && generatedMethod(pass, t, directive.WeaveMethod) != nil {
				woven = append(woven, t)
			}
		}
	}
	return woven
}

func isNamed(t types.Type, pkgPath, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == name && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == pkgPath
}

func isContext(t types.Type) bool { return isNamed(t, "context", "Context") }

func pointsTo(t types.Type, pkgPath, name string) bool {
	pointer, ok := types.Unalias(t).(*types.Pointer)
	return ok && isNamed(pointer.Elem(), pkgPath, name)
}

// isMethodOf reports whether fn, which may be nil, is a method of the named type.
func isMethodOf(fn *types.Func, pkgPath, name string) bool {
	return fn != nil && receiver(fn) != nil && isNamed(receiver(fn), pkgPath, name)
}

// replace returns the fix that puts text in place of a range of the source.
func replace(pos, end token.Pos, text string) []analysis.SuggestedFix {
	return []analysis.SuggestedFix{{TextEdits: []analysis.TextEdit{{Pos: pos, End: end, NewText: []byte(text)}}}}
}
