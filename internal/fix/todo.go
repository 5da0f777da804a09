package fix

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/directive"
	"github.com/weft/weft/internal/gen"
)

// weaveHints points at each place that constructs an adopted type which nothing
// weaves yet, or else at the type.
func (a *adoption) weaveHints(m *module) directive.Errors {
	var (
		sites    = make(map[typeID][]token.Pos)
		declared = make(map[typeID]token.Pos)
		woven    = make(map[typeID]bool)
	)
	for f, info := range m.files() {
		inTest := strings.HasSuffix(m.fset.Position(f.Package).Filename, "_test.go")
		for n := range ast.Preorder(f) {
			var made types.Type
			switch n := n.(type) {
			case *ast.TypeSpec:
				if obj := info.Defs[n.Name]; obj != nil && !n.Assign.IsValid() {
					declared[m.identify(obj.Type())] = n.Pos()
				}
			case *ast.CompositeLit:
				made = info.TypeOf(n)
			case *ast.ValueSpec:
				if n.Values == nil {
					made = byValue(info.TypeOf(n.Type))
				}
			case *ast.StructType:
				for _, field := range n.Fields.List {
					if id := m.identify(byValue(info.TypeOf(field.Type))); a.adopted[id] {
						sites[id] = append(sites[id], field.Pos())
					}
				}
			case *ast.CallExpr:
				if id, ok := n.Fun.(*ast.Ident); ok && info.Uses[id] == types.Universe.Lookup("new") {
					made = info.TypeOf(n)
				}
			case *ast.SelectorExpr:
				if n.Sel.Name == directive.WeaveMethod && !inTest {
					woven[m.identify(info.TypeOf(n.X))] = true
				}
			}
			if id := m.identify(made); a.adopted[id] {
				sites[id] = append(sites[id], n.Pos())
			}
		}
	}

	var hints directive.Errors
	for id := range a.adopted {
		if woven[id] {
			continue
		}
		for _, pos := range sites[id] {
			hint := &directive.Error{
				Pos: m.fset.Position(pos),
				Msg: "the advised methods of this " + id.name + " fail until it is woven",
				Fix: "call weave(app) on a pointer to it, and handle the error",
			}
			if filepath.Dir(hint.Pos.Filename) != id.dir {
				hint.Fix = "get it from a constructor in its own package that calls weave(app)"
			}
			hints = append(hints, hint)
		}
		if len(sites[id]) == 0 {
			hints = append(hints, &directive.Error{
				Pos: m.fset.Position(declared[id]),
				Msg: "the advised methods of " + id.name + " fail until it is woven",
				Fix: "write a constructor that calls weave(app) and returns its error",
			})
		}
	}
	return hints
}

// byValue returns t, or nil for a pointer, whose declaration makes no value.
func byValue(t types.Type) types.Type {
	if _, ok := types.Unalias(t).(*types.Pointer); ok {
		return nil
	}
	return t
}

// accidentalBodies returns the doX helpers that the new field alone turns into bodies.
func (a *adoption) accidentalBodies(pkgs []gen.Package) (notes directive.Errors) {
	for _, pkg := range pkgs {
		for _, m := range pkg.Methods {
			id := typeID{pkg.Dir, m.Type}
			ownDirective := slices.ContainsFunc(m.Chain, func(advice gen.Advice) bool { return advice.Origin == directive.FromMethod })
			if a.fields[id] != "" && !ownDirective && !slices.Contains(a.renamed[id], m.Name) {
				notes = append(notes, &directive.Error{
					Pos: m.Pos,
					Msg: fmt.Sprintf("%s has the name of a body, so %s now has a method %s", directive.BodyPrefix+m.Name, m.Type, m.Name),
					Fix: "if it is only a helper, mark it //weft:skip and run `go generate`",
				})
			}
		}
	}
	return notes
}
