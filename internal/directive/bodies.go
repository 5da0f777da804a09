package directive

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
)

// A method is any method declaration, with its own directives.
type method struct {
	file *File
	decl *ast.FuncDecl
	doc  doc
}

func (m method) name() string { return m.decl.Name.Name }

// collectBodies fills in t.Bodies, and reports each method that directives
// apply to but that cannot be advised as it stands.
func (s *scanner) collectBodies(t *Type, d *typeDecl) {
	byName := make(map[string][]method)
	for _, m := range d.methods {
		byName[m.name()] = append(byName[m.name()], m)
	}
	// taken returns where the type declares the name in a build that has m.
	taken := func(m method, name string) (string, bool) {
		if field := fieldNamed(t.Spec, name); field != nil {
			return s.where(field.Pos()), true
		}
		for _, other := range byName[name] {
			if other.decl != m.decl && clash(m.file, other.file) {
				return s.where(other.decl.Pos()), true
			}
		}
		return "", false
	}
	for _, m := range byName[WeaveMethod] {
		s.report(m.decl.Name.Pos(), "weft generates the method weave of "+t.Name, "give this one another name")
	}

	matched := make(map[*Directive]bool)
	var selectable []string
	for _, m := range d.methods {
		name, isBody := MethodName(m.name())
		if !isBody {
			name = m.name()
		}
		public := isBody || ast.IsExported(name)
		if public {
			selectable = append(selectable, name)
		}
		if m.doc.skip.IsValid() {
			continue
		}
		var inherited []*Directive
		for _, td := range t.Directives {
			if public && td.Matches(name) {
				inherited, matched[td] = append(inherited, td), true
			}
		}
		advised := m.doc.first.IsValid() || len(inherited) > 0
		if !advised && !isBody {
			continue
		}

		pos, full := m.decl.Name.Pos(), t.Name+"."+m.name()
		subject, orSkip := full+" has a directive", ""
		if !m.doc.first.IsValid() {
			orSkip = ", or mark it //weft:skip"
			if advised {
				subject = fmt.Sprintf("%s is matched by its type's //weft:%s", full, inherited[0].Name())
			}
		}
		if flaw, fix := m.flaw(t.Name); flaw != "" {
			if advised {
				s.report(pos, subject+" but "+flaw, fix+orSkip)
			}
			continue
		}
		if !isBody {
			body := BodyPrefix + name
			if _, ok := MethodName(body); !ok {
				s.report(pos, subject+" but is neither exported nor a body", `rename it to "do" and a capitalised name, as in doGet, and call the generated Get`)
			} else if ast.IsGenerated(m.file.AST) {
				s.report(pos, subject+" but is in a generated file, where it cannot be renamed", UseAnInterface)
			} else if at, ok := taken(m, body); ok {
				s.report(pos, fmt.Sprintf("%s but cannot become a body, as %s exists at %s", subject, body, at), "rename "+body+" and "+runWeftFix+orSkip)
			} else {
				s.reportKind(NeedsBody, pos, subject+" but is not a body", runWeftFix+", which renames it to "+body+orSkip)
			}
			continue
		}
		if at, ok := taken(m, name); ok {
			s.report(pos, fmt.Sprintf("weft would generate %s from %s, but %s exists at %s", name, full, name, at), "remove or rename one of them"+orSkip)
			continue
		}
		if at, ok := taken(m, m.name()); ok {
			s.report(pos, full+" is also declared at "+at, "remove or rename one of them")
			continue
		}
		t.Bodies = append(t.Bodies, &Body{Name: name, File: m.file, Decl: m.decl, Directives: append(inherited, m.doc.directives...)})
	}

	for _, td := range t.Directives {
		if matched[td] {
			td.idle = unmatched(td.on.patterns(), selectable)
			continue
		}
		fix := "give the type a doX method, or remove the directive"
		if td.on != "" {
			fix = "correct the patterns of on=, or remove the directive"
		}
		s.report(td.Pos, fmt.Sprintf("//weft:%s matches no method of %s", td.Name(), t.Name), fix)
	}
}

// flaw says why the method's signature cannot be advised, or returns "".
func (m method) flaw(typeName string) (flaw, fix string) {
	if name := ReceiverName(m.decl); name != typeName {
		return "is declared through the alias " + name, "make its receiver *" + typeName
	}
	if _, ok := ast.Unparen(m.decl.Recv.List[0].Type).(*ast.StarExpr); !ok {
		return "has a value receiver", "give it a pointer receiver"
	}
	return m.signatureFlaw()
}

func (m method) signatureFlaw() (flaw, fix string) {
	if params := m.decl.Type.Params; params.NumFields() == 0 || !isContext(m.file.AST, params.List[0].Type) {
		if params.NumFields() > 0 && types.ExprString(params.List[0].Type) == "*gin.Context" {
			return "takes a *gin.Context, not a context.Context first",
				"change the type, read the user from weft.CallerFrom(ctx), and have handlers pass c.Request.Context()"
		}
		return "does not take a context.Context first", "make ctx context.Context its first parameter"
	}
	if results := m.decl.Type.Results; results.NumFields() == 0 || baseName(results.List[len(results.List)-1].Type) != "error" {
		return "does not return an error last", "make error its last result"
	}
	return "", ""
}

// isContext reports whether t is context.Context, by the file's name for it.
func isContext(f *ast.File, t ast.Expr) bool {
	qualifier, name := ".", baseName(t)
	if sel, ok := ast.Unparen(t).(*ast.SelectorExpr); ok {
		qualifier, name = baseName(sel.X), sel.Sel.Name
	}
	return name == "Context" && slices.ContainsFunc(f.Imports, func(spec *ast.ImportSpec) bool {
		return ImportPath(spec) == "context" && importName(spec) == qualifier
	})
}
