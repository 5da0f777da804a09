package fix

import (
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/weft/weft/internal/directive"
)

// A module is all the user's packages and their tests, type-checked as far as
// they compile.
type module struct {
	fset *token.FileSet
	pkgs []*packages.Package
}

func loadModule(ctx context.Context, dir string, overlay map[string][]byte) (*module, error) {
	m := &module{fset: token.NewFileSet()}
	var err error
	m.pkgs, err = packages.Load(&packages.Config{Context: ctx, Dir: dir, Mode: packages.LoadSyntax, Tests: true, Fset: m.fset, Overlay: overlay}, "work")
	if err != nil {
		return nil, fmt.Errorf("loading the module: %w", err)
	}
	return m, nil
}

// files yields each file once, though a package's tests compile it again.
func (m *module) files() iter.Seq2[*ast.File, *types.Info] {
	return func(yield func(*ast.File, *types.Info) bool) {
		seen := make(map[string]bool)
		for _, pkg := range m.pkgs {
			for _, f := range pkg.Syntax {
				path := m.fset.Position(f.Package).Filename
				if !seen[path] && !yield(f, pkg.TypesInfo) {
					return
				}
				seen[path] = true
			}
		}
	}
}

// identify returns the package-level type that t is or points to.
func (m *module) identify(t types.Type) typeID {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() == nil || named.Obj().Parent() != named.Obj().Pkg().Scope() {
		return typeID{}
	}
	return typeID{filepath.Dir(m.fset.Position(named.Obj().Pos()).Filename), named.Obj().Name()}
}

func fixFor(typeError string) string {
	if strings.Contains(typeError, "async.Future[") {
		return "an async method returns a future, so make the call a statement of its own for now and add .Wait(ctx) afterwards if you need the result, " +
			"or rename the method to doX and add the weft field by hand"
	}
	return "change this first, or rename the method to doX and add the weft field by hand"
}

// errorsNotIn returns the type errors that the edits would bring.
func (m *module) errorsNotIn(before *module) error {
	old := make(map[string]bool)
	for _, pkg := range before.pkgs {
		for _, e := range pkg.TypeErrors {
			old[pkg.ID+e.Msg] = true
		}
	}
	var faults directive.Errors
	for _, pkg := range m.pkgs {
		for _, e := range pkg.TypeErrors {
			if !old[pkg.ID+e.Msg] {
				faults = append(faults, &directive.Error{
					Pos: m.fset.Position(e.Pos),
					Msg: "after the fix this would not compile: " + strings.Join(strings.Fields(e.Msg), " "),
					Fix: fixFor(e.Msg),
				})
			}
		}
	}
	return faults.Err()
}
