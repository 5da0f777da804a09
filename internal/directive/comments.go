package directive

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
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
