package directive

import (
	"fmt"
	"go/ast"
	"go/token"
	"iter"
	"slices"
)

const runWeftFix = "run `go tool weft fix`"

// UseAnInterface is the fix for code that must not be edited.
const UseAnInterface = "declare an interface with these methods, put the directives there, and call the generated Weave function"

// A typeDecl is one declaration of any type, woven or not.
type typeDecl struct {
	file    *File
	spec    *ast.TypeSpec
	doc     doc
	methods []method
}

// typeSpecs yields the file's package-level types with their doc comments.
func typeSpecs(f *ast.File) iter.Seq2[*ast.TypeSpec, *ast.CommentGroup] {
	return func(yield func(*ast.TypeSpec, *ast.CommentGroup) bool) {
		for _, decl := range f.Decls {
			decl, ok := decl.(*ast.GenDecl)
			if !ok || decl.Tok != token.TYPE {
				continue
			}
			for _, spec := range decl.Specs {
				spec := spec.(*ast.TypeSpec)
				comment := spec.Doc
				if !decl.Lparen.IsValid() {
					comment = decl.Doc
				}
				if !yield(spec, comment) {
					return
				}
			}
		}
	}
}

// collectTypes fills in the package's woven types and their bodies.
func (s *scanner) collectTypes() {
	var decls []*typeDecl
	byName := make(map[string][]*typeDecl)
	for _, f := range s.pkg.Files {
		for spec, comment := range typeSpecs(f.AST) {
			d := &typeDecl{file: f, spec: spec, doc: s.docs[comment]}
			decls = append(decls, d)
			byName[spec.Name.Name] = append(byName[spec.Name.Name], d)
		}
	}
	for _, f := range s.pkg.Files {
		for _, decl := range f.AST.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv != nil {
				m := method{file: f, decl: fn, doc: s.docs[fn.Doc]}
				s.assign(m, unalias(byName, ReceiverName(fn)))
			}
		}
	}

	owners := make(map[string]*Type) // by the name of the weft field's type
	for _, d := range decls {
		if t := s.wovenInterface(d); t != nil {
			s.pkg.Types = append(s.pkg.Types, t)
		}
		t := s.wovenType(d, byName)
		if t == nil {
			continue
		}
		switch other := owners[t.FieldType]; {
		case other != nil && other.Name != t.Name:
			s.report(t.Field.Type.Pos(), fmt.Sprintf("%s is already the type of the weft field of %s", t.FieldType, other.Name), "give each woven type its own, such as "+FieldTypeFor(t.Name))
		case other != nil && clash(other.File, t.File):
			s.report(t.Spec.Name.Pos(), fmt.Sprintf("%s is already declared at %s", t.Name, s.where(other.Spec.Pos())), "remove one, or give their files build constraints that exclude each other")
		default:
			owners[t.FieldType] = t
			s.pkg.Types = append(s.pkg.Types, t)
		}
	}
}

// unalias returns the declarations of the type that a receiver's name stands for.
func unalias(declared map[string][]*typeDecl, name string) []*typeDecl {
	decls := declared[name]
	for range len(declared) { // aliases may form a cycle
		if len(decls) != 1 || !decls[0].spec.Assign.IsValid() {
			break
		}
		target := declared[pointeeName(decls[0].spec.Type)]
		if target == nil {
			break
		}
		decls = target
	}
	return decls
}

// assign gives the method to each declaration of its type that it is built with.
func (s *scanner) assign(m method, decls []*typeDecl) {
	certain := slices.IndexFunc(decls, func(d *typeDecl) bool { return implies(m.file.Constraint, d.file.Constraint) })
	assigned := false
	for i, d := range decls {
		if i == certain || certain < 0 && Compatible(m.file.Constraint, d.file.Constraint) {
			d.methods, assigned = append(d.methods, m), true
		}
	}
	if !assigned && m.doc.first.IsValid() {
		s.report(m.doc.first, "the receiver of "+m.name()+" is not a type that is declared with it", "declare the type in this package, under a build constraint that this file can meet")
	}
}

// wovenType returns nil if the type is not woven, and reports it if it has to be.
func (s *scanner) wovenType(d *typeDecl, declared map[string][]*typeDecl) *Type {
	t := &Type{Name: d.spec.Name.Name, File: d.file, Spec: d.spec, Directives: d.doc.directives}
	var directives []token.Pos
	if d.doc.first.IsValid() {
		directives = append(directives, d.doc.first)
	}
	for _, m := range d.methods {
		if m.doc.first.IsValid() {
			directives = append(directives, m.doc.first)
		}
	}

	if _, ok := d.spec.Type.(*ast.InterfaceType); ok && !d.spec.Assign.IsValid() {
		return nil
	}
	if _, ok := d.spec.Type.(*ast.StructType); !ok || d.spec.Assign.IsValid() {
		for _, pos := range directives {
			s.report(pos, t.Name+" is not declared as a struct or an interface, so it cannot be advised",
				"put the directive on one; for another package's interface, embed it in one of your own")
		}
		return nil
	}
	if t.Field = fieldNamed(d.spec, FieldName); t.Field != nil && len(t.Field.Names) == 1 {
		if name := baseName(t.Field.Type); declared[name] == nil && !slices.Contains(predeclared, name) {
			t.FieldType = name
		}
	}
	switch field := FieldName + " " + FieldTypeFor(t.Name); {
	case t.FieldType != "":
		s.collectBodies(t, d)
		return t
	case len(directives) == 0:
	case t.Field != nil:
		s.report(t.Field.Pos(), "the weft field of "+t.Name+" must have a type that weft can generate: not a pointer, and declared nowhere else", "write `"+field+"`, and give any field of your own another name")
	case ast.IsGenerated(d.file.AST):
		s.report(directives[0], t.Name+" is declared in a generated file, so it cannot get the weft field", UseAnInterface)
	default:
		s.reportKind(NeedsField, d.spec.Name.Pos(), t.Name+" has directives but no weft field", runWeftFix+", or add the field `"+field+"`")
		s.collectBodies(t, d) // for its errors
	}
	return nil
}

// clash reports whether two files are built together whenever one of them is.
func clash(a, b *File) bool {
	return implies(a.Constraint, b.Constraint) || implies(b.Constraint, a.Constraint)
}
