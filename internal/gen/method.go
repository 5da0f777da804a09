package gen

import (
	"cmp"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/directive"
)

// locals are the names that a part's wiring declares inside its functions.
type locals struct {
	names *scope
	// typeParams is the one spelling of the type's parameters, which each of the
	// user's methods may name differently.
	typeParams  []string
	constraints []string

	recv, weaver, method, ctx, args, result, err string
}

// A method is a body with its signature spelled and its directives resolved.
type method struct {
	part  *part
	body  *directive.Body
	fn    *types.Func
	scope *types.Scope // of its variables

	params  []variable // without the context
	results []variable // without the error

	argsName    string // the struct of the parameters
	resultsName string // the struct of the results, if there are several
	a, r        string // the type arguments of weft.Method
	field       string // in the part's state
	weave       string // the method that builds the chain

	chain    []*advice // outermost first
	launched string    // the result type that a launcher sets, or ""
}

// A variable is a parameter or a result.
type variable struct {
	obj   *types.Var
	tag   string // its name, or p1, p2... or r1, r2...
	field string
	typ   string
}

func (p *part) resolve() {
	v := p.file.view
	obj, _ := v.info.Defs[p.decl.Spec.Name].(*types.TypeName)
	if obj == nil || v.pkg.Scope().Lookup(obj.Name()) != obj {
		v.g.report(p.decl.Spec.Pos(), faultf("%s is declared twice in one build", p.decl.Name).fixf("remove or rename one"))
		obj = nil
	}
	var typeParams *types.TypeParamList
	var variables []string // of an interface's methods, as syntax does not show the embedded ones
	if obj != nil {
		typeParams = obj.Type().(*types.Named).TypeParams()
		p.checkPromoted(obj.Type())
		if all, ok := obj.Type().Underlying().(*types.Interface); ok {
			for fn := range all.Methods() {
				variables = append(variables, signatureNames(fn.Signature())...)
			}
		}
	}
	if p.nameLocals(typeParams, variables); p.decorator != nil {
		if obj != nil {
			p.resolveInterface(obj.Type().(*types.Named))
		}
		return
	}
	for _, b := range p.bodies {
		// A method that is declared twice has no types; the compiler reports it.
		if fn, ok := v.info.Defs[b.Decl.Name].(*types.Func); ok && obj != nil && fn.Signature() != nil {
			p.addMethod(b, fn, fn.Scope())
		}
	}
}

func (p *part) nameLocals(typeParams *types.TypeParamList, variables []string) {
	p.names = newScope(p.file.names)
	// Type parameters share the exported methods' scope with the user's variables.
	for _, name := range variables {
		p.names.avoided[name] = true
	}
	recv := ""
	for _, b := range p.bodies {
		maps.Copy(p.names.avoided, variableNames(b.Decl))
		if b.Decl.Recv == nil {
			continue
		}
		if names := b.Decl.Recv.List[0].Names; recv == "" && len(names) > 0 && isNamed(names[0].Name) {
			recv = names[0].Name
		}
	}
	for param := range typeParams.TypeParams() {
		p.typeParams = append(p.typeParams, p.names.pick(nameOr(param.Obj().Name(), "T")))
	}
	clear(p.names.avoided)
	s := p.speller()
	for param := range typeParams.TypeParams() {
		p.constraints = append(p.constraints, s.spell(param.Constraint()))
	}
	if s.unspellable != nil {
		p.file.g.report(token.NoPos, p.file.view.whyInvalid(p.decl.File, p.decl.Spec.TypeParams))
	}
	initial := strings.ToLower(string([]rune(p.decl.Name)[0]))
	p.recv = p.names.pick(cmp.Or(recv, nameOr(initial, "x")))
	p.weaver = p.names.pick("w", "weaver")
	p.method = p.names.pick("m", "method")
	p.ctx = p.names.pick("ctx", "callCtx")
	p.args = p.names.pick("a", "args")
	p.result = p.names.pick("r", "result")
	p.err = p.names.pick("err", "callErr")
}

func nameOr(name, fallback string) string {
	if isNamed(name) {
		return name
	}
	return fallback
}

// speller returns a speller for types in the user's declarations of the part.
func (p *part) speller() *speller {
	return &speller{file: p.file, replace: func(t types.Type) string {
		if param, ok := t.(*types.TypeParam); ok && param.Index() < len(p.typeParams) {
			return p.typeParams[param.Index()]
		}
		return ""
	}}
}

// instance returns one of the part's generated or woven types, with the type
// parameters as its arguments.
func (p *part) instance(name string) string { return name + bracketed(p.typeParams) }

func (p *part) addMethod(b *directive.Body, fn *types.Func, scope *types.Scope) {
	g, sig := p.file.g, fn.Signature()
	if b.Decl.Body == nil && p.decorator == nil {
		g.report(b.Decl.Name.Pos(), faultf("%s has no body", fn.Name()).fixf("write one"))
		return
	}
	params, results := slices.Collect(sig.Params().Variables()), slices.Collect(sig.Results().Variables())
	s := p.speller()
	m := &method{
		part: p, body: b, fn: fn, scope: scope,
		params:  variables(s, params[1:], "p"),
		results: variables(s, results[:len(results)-1], "r"),
	}
	if s.unspellable != nil && b.Decl.Type.Params.List == nil { // it is embedded
		g.report(b.Decl.Name.Pos(), faultf("%s.%s has a type that this package cannot name", p.decl.Name, b.Name).fixf("leave it out with on=!%s", b.Name))
		return
	}
	if s.unspellable != nil {
		g.report(token.NoPos, p.file.view.whyInvalid(b.File, b.Decl.Type))
		return
	}
	role, stem := p.decl.Name+"."+b.Name, directive.Unexported(p.decl.Name)+directive.Capitalised(b.Name)
	m.argsName = g.names.pickFor(role+" args", stem+"Args")
	m.a = p.instance(m.argsName)
	switch len(m.results) {
	case 0:
		m.r = "struct{}"
	case 1:
		m.r = m.results[0].typ
	default:
		m.resultsName = g.names.pickFor(role+" results", stem+"Results")
		m.r = p.instance(m.resultsName)
	}
	m.field = p.fields.pick(directive.Unexported(b.Name), directive.Unexported(b.Name)+"Chain")
	m.weave = g.members.pickFor(b.Name, "weave"+directive.Capitalised(b.Name))
	m.resolveChain()
	p.methods = append(p.methods, m)
}

func variables(s *speller, objs []*types.Var, prefix string) []variable {
	tags, fields := newScope(nil), newScope(nil)
	for _, obj := range objs {
		tags.declared[obj.Name()] = true
	}
	var vars []variable
	for i, obj := range objs {
		tag := obj.Name()
		if !isNamed(tag) {
			tag = tags.pick(prefix + strconv.Itoa(i+1))
		}
		vars = append(vars, variable{obj, tag, fields.pick(exported(tag)), s.spell(obj.Type())})
	}
	return vars
}

// fullName returns "Users.Get".
func (m *method) fullName() string { return m.part.decl.Name + "." + m.body.Name }

// bodyName returns "doGet".
func (m *method) bodyName() string { return m.body.Decl.Name.Name }

// callee returns what the chain ends in, for people.
func (m *method) callee() string {
	if m.part.decorator != nil {
		return innerName + "." + m.body.Name
	}
	return m.bodyName()
}

func (m *method) describe() Method {
	g := m.part.file.g
	out := Method{Type: m.part.decl.Name, Name: m.body.Name, Body: m.callee(), Pos: g.position(m.body.Decl.Name.Pos())}
	for _, a := range m.chain {
		out.Chain = append(out.Chain, Advice{
			Name:   a.aspect.name,
			Args:   a.args(),
			Stage:  a.aspect.stage.String(),
			Pos:    g.position(a.directive.Pos),
			Origin: a.directive.Origin,
		})
	}
	return out
}
