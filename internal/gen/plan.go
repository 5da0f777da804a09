package gen

import (
	"go/build/constraint"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/weft/weft/internal/directive"
	"github.com/weft/weft/internal/load"
)

// A file is one generated file: all the code for one build constraint.
type file struct {
	g          *generator
	name       string
	constraint constraint.Expr // nil for none
	view       *view           // nil if the file has only stubs
	parts      []*part
	stubs      []*part // parts of other files that are absent from these builds

	names   *scope
	imports map[string]importName // by path
	src     []byte                // unformatted
	marks   []mark
}

// A part is the methods of a woven type that share a build constraint. The main
// part has those that are built whenever the type is, and holds the others.
type part struct {
	file      *file
	decl      *directive.Type
	bodies    []*directive.Body
	state     string     // the struct that holds the chains: "usersWeft"
	field     string     // the state's field in the main part's state; "" for the main part
	weave     string     // the method that weaves the part
	fields    *scope     // of the state
	subparts  []*part    // of a main part
	decorator *decorator // nil for a struct

	locals
	methods []*method
}

// plan divides the bodies among parts and the parts among files.
func (g *generator) plan() {
	for _, t := range g.src.Types {
		main := g.addPart(t, t.File)
		if main == nil {
			continue
		}
		main.state, main.weave = t.FieldType, directive.WeaveMethod
		if t.IsInterface() {
			main.state, main.decorator = g.names.pickFor(t.Name+" state", directive.FieldTypeFor(t.Name)), g.newDecorator(t)
		}
		parts := map[string]*part{"": main, constraintText(t.File.Constraint): main}
		for _, b := range t.Bodies {
			text := constraintText(b.File.Constraint)
			if _, ok := parts[text]; !ok {
				parts[text] = g.addSubpart(main, b.File)
			}
			if p := parts[text]; p != nil {
				p.bodies = append(p.bodies, b)
			}
		}
	}
}

// addPart adds a part for the builds that have both t and the source file, or
// reports that there is none and returns nil.
func (g *generator) addPart(t *directive.Type, source *directive.File) *part {
	x := t.File.Constraint
	if source != t.File {
		x = directive.And(x, source.Constraint)
	}
	target, ok := load.Satisfy(x)
	if !ok {
		g.report(source.AST.Package, faultf("found no build that satisfies %q", x).
			fixf("use a constraint that this version of Go can meet, with at most %d custom tags", load.MaxTags))
		return nil
	}
	f := g.fileFor(x)
	f.view = g.viewFor(target)
	p := &part{file: f, decl: t, fields: newScope(nil)}
	f.parts = append(f.parts, p)
	return p
}

func (g *generator) addSubpart(main *part, source *directive.File) *part {
	t := main.decl
	p := g.addPart(t, source)
	if p == nil {
		return nil
	}
	var words strings.Builder
	for _, word := range constraintWords(source.Constraint) {
		words.WriteString(exported(word))
	}
	suffix := words.String()
	role := t.Name + " " + source.Constraint.String()
	p.state = g.names.pickFor(role, main.state+suffix)
	p.weave = g.members.pickFor(role, "weaveOn"+suffix)
	p.field = main.fields.pick("on" + suffix)
	main.subparts = append(main.subparts, p)
	if absent := not(source.Constraint); directive.Compatible(t.File.Constraint, absent) {
		f := g.fileFor(directive.And(t.File.Constraint, absent))
		f.stubs = append(f.stubs, p)
	}
	return p
}

func (g *generator) fileFor(x constraint.Expr) *file {
	text := constraintText(x)
	if i := slices.IndexFunc(g.files, func(f *file) bool { return constraintText(f.constraint) == text }); i >= 0 {
		return g.files[i]
	}
	f := g.newFile(directive.OutputFile, x)
	if x != nil {
		taken := newScope(nil)
		for _, other := range g.files {
			taken.declared[strings.TrimSuffix(other.name, ".go")] = true
		}
		// The last word keeps the go command from reading a GOOS, a GOARCH or
		// "test" into the name.
		f.name = taken.pick("weft_gen_"+strings.Join(constraintWords(x), "_")+"_build") + ".go"
	}
	g.files = append(g.files, f)
	return f
}

func (g *generator) newFile(name string, x constraint.Expr) *file {
	f := &file{g: g, name: name, constraint: x, names: newScope(g.names), imports: map[string]importName{}}
	maps.Copy(f.names.avoided, g.testNames)
	return f
}

func (g *generator) viewFor(target load.Target) *view {
	if i := slices.IndexFunc(g.views, func(v *view) bool { return v.target == target }); i >= 0 {
		return g.views[i]
	}
	v := newView(g, target)
	g.views = append(g.views, v)
	return v
}

func constraintText(x constraint.Expr) string {
	if x == nil {
		return ""
	}
	return x.String()
}

// constraintWords spells the start of a constraint, for use in names: "linux",
// "not", "cgo" for linux && !cgo.
func constraintWords(x constraint.Expr) []string {
	const maxWords = 8
	text := strings.NewReplacer("!", " not ", "||", " or ").Replace(strings.ToLower(x.String()))
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return words[:min(len(words), maxWords)]
}

// not negates x without a double negation, which //go:build lines forbid.
func not(x constraint.Expr) constraint.Expr {
	if negated, ok := x.(*constraint.NotExpr); ok {
		return negated.X
	}
	return &constraint.NotExpr{X: x}
}
