package fix

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"path/filepath"
	"strings"

	"github.com/weft/weft/internal/directive"
)

// keyLiterals names the fields in each unkeyed literal of a type that gets the
// weft field, since the new field would break it. It refuses a literal in a file
// that has no types in this build.
func (a *adoption) keyLiterals(m *module) error {
	for f, info := range m.files() {
		for n := range ast.Preorder(f) {
			lit, ok := n.(*ast.CompositeLit)
			if !ok || !unkeyed(lit) || a.fields[m.identify(info.TypeOf(lit))] == "" {
				continue
			}
			t := info.TypeOf(lit)
			if pointer, ok := t.Underlying().(*types.Pointer); ok {
				t = pointer.Elem()
			}
			fields, file := t.Underlying().(*types.Struct), m.fset.File(lit.Pos())
			if fields.NumFields() != len(lit.Elts) || file.Name() != m.fset.Position(lit.Pos()).Filename {
				continue // broken already, or rewritten by cgo: the trial reports it
			}
			for i, value := range lit.Elts {
				a.editor.insert(file.Name(), file.Offset(value.Pos()), fields.Field(i).Name()+": ")
			}
			a.editor.note(file.Name(), fmt.Sprintf("named the fields in a literal of %s", m.identify(t).name))
		}
	}

	var faults directive.Errors
	for _, pkg := range m.pkgs {
		for _, path := range pkg.IgnoredFiles {
			if strings.HasSuffix(path, ".go") {
				faults = append(faults, a.suspectLiterals(path)...)
			}
		}
	}
	return faults.Err()
}

// suspectLiterals finds the unkeyed literals of a file by the type's name alone.
func (a *adoption) suspectLiterals(path string) (faults directive.Errors) {
	f, _ := parser.ParseFile(a.fset, path, nil, parser.SkipObjectResolution)
	if f == nil {
		return nil
	}
	ast.PreorderStack(f, nil, func(n ast.Node, stack []ast.Node) bool {
		lit, ok := n.(*ast.CompositeLit)
		if !ok || !unkeyed(lit) {
			return true
		}
		name, qualified := typeName(writtenType(lit, stack))
		for id := range a.fields {
			if id.name == name && qualified != (id.dir == filepath.Dir(path)) {
				faults = append(faults, &directive.Error{
					Pos: a.fset.Position(lit.Pos()),
					Msg: "the weft field would break this unkeyed literal of " + name + ", in a file that this build leaves out",
					Fix: "name its fields, and run fix again",
				})
			}
		}
		return true
	})
	return faults
}

// writtenType returns the literal's type or, if that is elided, the type of the
// slice or map literal that it is in.
func writtenType(lit *ast.CompositeLit, stack []ast.Node) ast.Expr {
	t := lit.Type
	for i := len(stack) - 1; t == nil && i >= 0; i-- {
		if outer, ok := stack[i].(*ast.CompositeLit); ok {
			t = outer.Type
		}
	}
	for t != lit.Type {
		switch container := t.(type) {
		case *ast.ArrayType:
			t = container.Elt
		case *ast.MapType:
			t = container.Value
		default:
			return t
		}
	}
	return t
}

func typeName(t ast.Expr) (name string, qualified bool) {
	switch t := t.(type) {
	case *ast.Ident:
		return t.Name, false
	case *ast.SelectorExpr:
		return t.Sel.Name, true
	case *ast.StarExpr:
		return typeName(t.X)
	case *ast.IndexExpr:
		return typeName(t.X)
	case *ast.IndexListExpr:
		return typeName(t.X)
	}
	return "", false
}

func unkeyed(lit *ast.CompositeLit) bool {
	if len(lit.Elts) == 0 {
		return false
	}
	_, keyed := lit.Elts[0].(*ast.KeyValueExpr)
	return !keyed
}
