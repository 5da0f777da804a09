package directive

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// misplaced says where a directive that is on no method or type stands.
func (s *scanner) misplaced(f *File, group *ast.CommentGroup, c *ast.Comment) (what, fix string) {
	const moveUp = "put it on a line of its own, right above the method's func line"
	at := s.position(c.Pos())
	if before := bytes.TrimPrefix(f.Src[at.Offset-at.Column+1:at.Offset], bom); len(bytes.TrimSpace(before)) > 0 {
		return "follows code on its line", moveUp
	}
	if group == f.AST.Doc {
		return "is on the package clause", "put it on a struct or an interface, or on one of their methods"
	}

	what, fix = "is attached to no method or type", "remove the blank line below it, so that it stands right above the declaration"
	i, _ := slices.BinarySearchFunc(f.AST.Decls, c.Pos(), func(d ast.Decl, pos token.Pos) int { return cmp.Compare(d.End(), pos) })
	if i == len(f.AST.Decls) {
		return what, moveUp
	}
	switch decl := f.AST.Decls[i].(type) {
	case *ast.FuncDecl:
		if group == decl.Doc {
			return "is on the function " + decl.Name.Name + ", and only methods can be advised", "make it a method of a struct, or remove the directive"
		}
		if decl.Pos() < c.Pos() {
			return "is inside the body of " + decl.Name.Name, moveUp
		}
	case *ast.GenDecl:
		if group != decl.Doc && c.Pos() < decl.Pos() {
			break
		}
		if decl.Tok != token.TYPE {
			return "is on a declaration of kind " + decl.Tok.String(), "put it on a struct or an interface, or on one of their methods"
		}
		if group == decl.Doc {
			return "is on a group of types", "put it inside the parentheses, right above one type"
		}
		for _, spec := range decl.Specs {
			if t := spec.(*ast.TypeSpec).Type; t.Pos() < c.Pos() && c.Pos() < t.End() {
				if _, ok := t.(*ast.InterfaceType); ok {
					return "is on no method that the interface itself declares", "declare the method in the interface too, or put the directive above the interface, with on="
				}
				return "is on a field", "put it above the type, or on one of its methods"
			}
		}
	}
	return what, fix
}

// refuseDirectives reports the directives of a file that can have none.
func (s *scanner) refuseDirectives(f *ast.File, what, fix string) {
	for _, group := range f.Comments {
		for _, c := range group.List {
			if isDirective(c.Text) {
				s.report(c.Pos(), firstWord(c)+" "+what, fix)
			}
		}
	}
}

func firstWord(c *ast.Comment) string { return strings.Fields(c.Text)[0] }
