package directive

import (
	"go/ast"
	"slices"
)

// DecoratorFor returns the name of the function that weaves an interface.
func DecoratorFor(typeName string) string {
	if ast.IsExported(typeName) {
		return "Weave" + typeName
	}
	return WeaveMethod + Capitalised(typeName)
}

// interfaceMethods returns the methods that a type declares itself, if it is an interface.
func interfaceMethods(spec *ast.TypeSpec) (methods []*ast.FuncDecl) {
	if literal, ok := spec.Type.(*ast.InterfaceType); ok {
		for _, field := range literal.Methods.List {
			if signature, ok := field.Type.(*ast.FuncType); ok && len(field.Names) == 1 {
				methods = append(methods, &ast.FuncDecl{Doc: field.Doc, Name: field.Names[0], Type: signature})
			}
		}
	}
	return methods
}

// Inherited returns the type's directives that apply to an exported method of an interface.
// One without parameters, such as Close, gets only those that select it with on=.
func (t *Type) Inherited(method string, hasParams bool) []*Directive {
	return slices.DeleteFunc(slices.Clone(t.Directives), func(d *Directive) bool {
		return !ast.IsExported(method) || !d.Matches(method) || !hasParams && !d.on.names(method)
	})
}

// wovenInterface returns nil unless d is an interface that has directives. Its embedded
// methods are left to the generator, as syntax does not show them.
func (s *scanner) wovenInterface(d *typeDecl) *Type {
	t := &Type{Name: d.spec.Name.Name, File: d.file, Spec: d.spec, Directives: d.doc.directives}
	if _, ok := d.spec.Type.(*ast.InterfaceType); !ok {
		return nil
	}
	var names []string
	for _, decl := range interfaceMethods(d.spec) {
		m := method{file: d.file, decl: decl, doc: s.docs[decl.Doc]}
		names = append(names, m.name())
		inherited := t.Inherited(m.name(), decl.Type.Params.NumFields() > 0)
		switch flaw, fix := m.signatureFlaw(); {
		case m.doc.skip.IsValid() || !m.doc.first.IsValid() && len(inherited) == 0:
		case d.spec.Assign.IsValid():
			s.report(decl.Name.Pos(), t.Name+" is an alias, so it cannot be advised", "remove the =")
		case flaw != "" && m.doc.first.IsValid():
			s.report(decl.Name.Pos(), t.Name+"."+m.name()+" has a directive but "+flaw, fix)
		case flaw != "":
			s.report(decl.Name.Pos(), t.Name+"."+m.name()+" is matched by its type's //weft:"+inherited[0].Name()+" but "+flaw, fix+", or mark it //weft:skip")
		default:
			t.Bodies = append(t.Bodies, &Body{Name: m.name(), File: d.file, Decl: decl, Directives: append(inherited, m.doc.directives...)})
		}
	}
	if d.spec.Assign.IsValid() || len(t.Bodies)+len(t.Directives) == 0 {
		return nil
	}
	for _, td := range t.Directives {
		td.idle = unmatched(td.on.patterns(), names)
	}
	return t
}
