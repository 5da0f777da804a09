package directive

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// A doc holds the directives of one doc comment.
type doc struct {
	directives []*Directive // the sound ones
	skip       token.Pos    // of the skip directive
	first      token.Pos    // of the first other directive, sound or not
}

// readComments parses the directives on methods and types, and reports every
// other comment that is a directive or was meant as one.
func (s *scanner) readComments(f *File) {
	origins := make(map[*ast.CommentGroup]Origin)
	for _, decl := range f.AST.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv != nil {
			origins[fn.Doc] = FromMethod
		}
	}
	for spec, comment := range typeSpecs(f.AST) {
		origins[comment] = FromType
		for _, m := range interfaceMethods(spec) {
			origins[m.Doc] = FromMethod
		}
	}
	for _, group := range f.AST.Comments {
		origin, attached := origins[group]
		s.reportNearMisses(group, attached)
		if attached {
			s.readDoc(group, origin)
		} else if i := slices.IndexFunc(group.List, func(c *ast.Comment) bool { return isDirective(c.Text) }); i >= 0 {
			c := group.List[i]
			what, fix := s.misplaced(f, group, c)
			s.report(c.Pos(), firstWord(c)+" "+what, fix)
		}
	}
}

func (s *scanner) readDoc(group *ast.CommentGroup, origin Origin) {
	var (
		found  doc
		open   *Directive // the one that an "and" line would continue
		broken bool       // the line before was reported
	)
	for _, c := range group.List {
		if !isDirective(c.Text) {
			open, broken = nil, false
			continue
		}
		p := &lineParser{text: c.Text, base: c.Pos()}
		d, f := p.parseName()
		switch {
		case f != nil:
			found.first = cmp.Or(found.first, c.Pos())
		case d.Name() == "and" && broken:
			continue
		case d.Name() == "and" && open == nil:
			f = &fault{d.Pos, "//weft:and has no directive to continue", "put it on the line right after one"}
		case d.Name() == "and":
			f = p.parseArgs(open)
		case d.Name() == "skip":
			found.skip, open = d.Pos, nil
			if p.parseArgs(d) != nil || len(d.Args) > 0 {
				f = &fault{d.Pos, "//weft:skip takes no arguments", "remove them, or put // before a reason"}
			}
		default:
			d.Origin, open = origin, d
			found.first = cmp.Or(found.first, d.Pos)
			found.directives = append(found.directives, d)
			f = p.parseArgs(d)
		}
		if broken = f != nil; broken {
			s.report(f.pos, f.msg, f.fix)
			if d != nil && open != nil {
				found.directives = found.directives[:len(found.directives)-1]
			}
			open = nil
		}
	}
	found.directives = slices.DeleteFunc(found.directives, func(d *Directive) bool { return !s.takeSelector(d) })

	switch {
	case found.skip.IsValid() && origin == FromType:
		s.report(found.skip, "//weft:skip has no effect on a type", "remove it, or put it on the methods that weft should leave alone")
	case found.skip.IsValid() && found.first.IsValid():
		s.report(found.skip, "//weft:skip stands beside other directives, which it would silence", "remove either it or them")
	}
	s.docs[group] = found
}

// takeSelector moves on= out of the arguments, and reports whether d is sound.
func (s *scanner) takeSelector(d *Directive) bool {
	arg, ok := d.Arg("on")
	if !ok {
		return true
	}
	d.Args = slices.DeleteFunc(d.Args, func(a Arg) bool { return a.Pos == arg.Pos })
	if d.Origin != FromType {
		s.report(arg.Pos, "on= selects the methods of a type, but this directive is on a method", "remove on=, or move the directive to the type")
		return false
	}
	value, literal := arg.Literal()
	if !literal {
		value = arg.Raw
	}
	d.on = selector(value)
	for _, pattern := range d.on.patterns() {
		if !isPattern(pattern) {
			s.report(arg.ValuePos, fmt.Sprintf("%q is not a pattern of method names", pattern), `write exported names, without "do", as in on="List*|Get*|!GetSecret"`)
			return false
		}
	}
	return true
}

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
