package gen

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/weft/weft/internal/directive"
)

// A scope hands out names that neither hide those of the scopes around it nor
// are hidden by those of the scopes within it, in whatever order they are asked for.
type scope struct {
	parent   *scope
	declared map[string]bool
	avoided  map[string]bool // closed to this scope, but not to those within it
	byRole   map[string]string
}

func newScope(parent *scope) *scope {
	return &scope{parent, map[string]bool{}, map[string]bool{}, map[string]string{}}
}

func (s *scope) isFree(name string) bool {
	if s.avoided[name] || !token.IsIdentifier(name) || name == "_" {
		return false
	}
	for ; s != nil; s = s.parent {
		if s.declared[name] {
			return false
		}
	}
	return true
}

// pick declares the first free choice, or else the first choice with a number.
func (s *scope) pick(choices ...string) string {
	name := choices[max(0, slices.IndexFunc(choices, s.isFree))]
	for n := 2; !s.isFree(name); n++ {
		name = choices[0] + strconv.Itoa(n)
	}
	s.declared[name] = true
	for outer := s.parent; outer != nil; outer = outer.parent {
		outer.avoided[name] = true
	}
	return name
}

// pickFor is pick, but gives the same name each time for the same role.
func (s *scope) pickFor(role string, choices ...string) string {
	if s.byRole[role] == "" {
		s.byRole[role] = s.pick(choices...)
	}
	return s.byRole[role]
}

// reserveNames notes the names that the user's files have taken, under any
// build constraint, so that the output is the same on every host.
func (g *generator) reserveNames() {
	g.names, g.members = newScope(nil), newScope(nil)
	for _, name := range types.Universe.Names() {
		g.names.declared[name] = true
	}
	for _, f := range g.src.Files {
		declaredNames(f.AST, g.names.declared, g.members.declared)
		for _, spec := range f.AST.Imports {
			if spec.Name != nil {
				g.names.avoided[spec.Name.Name] = true
			}
		}
	}
	for _, t := range g.src.Types {
		if g.names.declared[t.FieldType] = true; t.IsInterface() {
			g.names.declared[directive.DecoratorFor(t.Name)] = true
		}
		for _, b := range t.Bodies {
			maps.Copy(g.names.avoided, variableNames(b.Decl))
		}
	}
	// A generated import would break a test that declares the same name.
	g.testNames = map[string]bool{}
	for _, src := range g.src.Tests {
		// A test that does not parse is the compiler's to report.
		if f, _ := parser.ParseFile(token.NewFileSet(), "", src, parser.SkipObjectResolution); f.Name.Name == g.src.Name {
			declaredNames(f, g.testNames, g.members.declared)
		}
	}
	maps.Copy(g.names.avoided, g.testNames)
}

// declaredNames adds the file's package-level names to top, and those of its
// methods and fields to members.
func declaredNames(f *ast.File, top, members map[string]bool) {
	ast.Inspect(f, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Recv == nil {
				top[n.Name.Name] = true
			} else {
				members[n.Name.Name] = true
			}
		case *ast.ValueSpec:
			for _, id := range n.Names {
				top[id.Name] = true
			}
		case *ast.TypeSpec:
			top[n.Name.Name] = true
			if s, ok := n.Type.(*ast.StructType); ok {
				fieldNames(s.Fields, members)
			} else if i, ok := n.Type.(*ast.InterfaceType); ok {
				fieldNames(i.Methods, members)
			}
		default:
			return true
		}
		return false
	})
}

// variableNames returns the names of a method's receiver, parameters and results.
func variableNames(decl *ast.FuncDecl) map[string]bool {
	names := map[string]bool{}
	fieldNames(decl.Recv, names)
	fieldNames(decl.Type.Params, names)
	fieldNames(decl.Type.Results, names)
	return names
}

func fieldNames(list *ast.FieldList, names map[string]bool) {
	if list == nil {
		return
	}
	for _, field := range list.List {
		for _, id := range field.Names {
			names[id.Name] = true
		}
	}
}

// isNamed reports whether a variable's name can be used to refer to it.
func isNamed(name string) bool { return name != "" && name != "_" }

// initialisms maps the parameters that Go style capitalises in full.
var initialisms = map[string]string{
	"id": "ID", "ids": "IDs", "ip": "IP", "url": "URL", "uri": "URI", "uuid": "UUID", "sql": "SQL", "ttl": "TTL",
}

// exported returns an exported name for a parameter: ID for id, X名字 for 名字.
func exported(name string) string {
	if initialism, ok := initialisms[name]; ok {
		return initialism
	}
	first, size := utf8.DecodeRuneInString(name)
	if upper := unicode.ToUpper(first); unicode.IsUpper(upper) {
		return string(upper) + name[size:]
	}
	return "X" + name
}
