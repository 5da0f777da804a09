package gen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/directive"
)

// emitWiring writes the part's state and all that weaves it.
func (p *part) emitWiring(w *writer) {
	weftgen := p.file.pkg(weftgenPath)
	if w.from(p.decl.Spec.Pos(), nil); p.decorator == nil {
		w.from(p.decl.Field.Pos(), nil)
	}
	w.linef("\n// %s holds the advice chains of [%s]%s.", p.state, p.decl.Name, p.scopeNote())
	var fields []string
	for _, m := range p.methods {
		fn := fmt.Sprintf("%s.Func[%s, %s]", p.file.pkg(weftPath), m.a, m.r)
		if m.launched != "" {
			fn = fmt.Sprintf("func(%s.Context, %s) %s", p.file.pkg("context"), m.a, m.launched)
		}
		fields = append(fields, fmt.Sprintf("%s %s.Chain[%s]", m.field, weftgen, fn))
	}
	for _, sub := range p.subparts {
		fields = append(fields, sub.field+" "+p.instance(sub.state))
	}
	p.emitStruct(w, p.state, fields)

	if w.from(p.decl.Spec.Pos(), nil); p.decorator != nil {
		p.emitConstructor(w)
	} else {
		p.emitWeave(w)
	}
	for _, m := range p.methods {
		m.emitWiring(w)
	}
}

func (p *part) emitWeave(w *writer) {
	weftgen := p.file.pkg(weftgenPath)
	if p.field == "" {
		app, options := p.names.pick("app", "weftApp"), p.names.pick("options", "weaveOptions")
		w.linef("\n// weave builds the advice chains. Call it once, before any advised method.")
		w.linef("func %s weave(%s *%s.App, %s ...%[3]s.WeaveOption) error {", p.receiver(), app, p.file.pkg(weftPath), options)
		w.linef("%s := %s.NewWeaver(%s, %s, %s...)", p.weaver, weftgen, p.recv, app, options)
	} else {
		w.linef("\nfunc %s %s(%s *%s.Weaver) {", p.receiver(), p.weave, p.weaver, weftgen)
	}
	for _, m := range p.methods {
		w.linef("%s.%s(%s)", p.recv, m.weave, p.weaver)
	}
	for _, sub := range p.subparts {
		w.linef("%s.%s(%s)", p.recv, sub.weave, p.weaver)
	}
	if p.field == "" {
		w.linef("return %s.Finish()", p.weaver)
	}
	w.linef("}")
}

func (p *part) scopeNote() string {
	if p.field == "" {
		return ""
	}
	return " that only some builds have"
}

// emitStub writes, into file f, what stands for the part where it is not built.
func (p *part) emitStub(w *writer, f *file) {
	blanks := slices.Repeat([]string{"_"}, p.decl.Spec.TypeParams.NumFields())
	w.from(p.decl.Spec.Pos(), nil)
	w.linef("\n// %s is empty: this build lacks the methods of [%s] that it is for.", p.state, p.decl.Name)
	w.linef("type %s%s struct{}", p.state, bracketed(slices.Repeat([]string{"_ any"}, len(blanks))))
	w.linef("\nfunc (*%s%s) %s(*%s.Weaver) {}", p.decl.Name, bracketed(blanks), p.weave, f.pkg(weftgenPath))
}

func (p *part) receiver() string { return "(" + p.recv + " *" + p.instance(p.owner()) + ")" }
func (p *part) ctxParam() string { return p.ctx + " " + p.file.pkg("context") + ".Context" }

// declared returns a name as it is declared, with the type parameters of the woven type.
func (p *part) declared(name string) string {
	if len(p.typeParams) == 0 {
		return name
	}
	name += "["
	for i, param := range p.typeParams {
		name += param + " " + p.constraints[i] + "," // the comma keeps [P *C] from being an array
	}
	return name + "]"
}

func (p *part) emitStruct(w *writer, name string, fields []string) {
	name = p.declared(name)
	if len(fields) == 0 {
		w.linef("type %s struct{}", name)
		return
	}
	w.linef("type %s struct {\n%s\n}", name, strings.Join(fields, "\n"))
}

func (m *method) emitWiring(w *writer) {
	p, weftgen := m.part, m.part.file.pkg(weftgenPath)
	w.from(m.body.Decl.Name.Pos(), nil)
	w.linef("")
	p.emitStruct(w, m.argsName, taggedFields(m.params))
	if m.resultsName != "" {
		w.linef("")
		p.emitStruct(w, m.resultsName, taggedFields(m.results))
	}
	w.linef("\nfunc %s %s(%s *%s.Weaver) {", p.receiver(), m.weave, p.weaver, weftgen)
	if len(m.chain) > 0 {
		w.printf("%s := ", p.method)
	}
	name := m.body.Name
	if len(m.results) == 1 && isNamed(m.results[0].obj.Name()) {
		name += " " + m.results[0].obj.Name()
	}
	w.linef("%s.NewSite(%s, %q, %[1]s.Wrap[%[4]s, %s], %s)", weftgen, p.weaver, name, m.a, m.r, m.bodyAdapter())
	advice := m.chain
	if m.launched != "" { // it is woven last, when all the directives are known
		advice = append(slices.Clone(advice[1:]), advice[0])
	}
	for _, a := range advice {
		a.emit(w)
	}
	w.from(m.body.Decl.Name.Pos(), nil)
	w.linef("%s.Bind(%s)\n}", m.chainField(p.recv), p.weaver)
}

func taggedFields(vars []variable) []string {
	var fields []string
	for _, v := range vars {
		fields = append(fields, fmt.Sprintf("%s %s `%s:%q`", v.field, v.typ, directive.FieldName, v.tag))
	}
	return fields
}

// bodyAdapter returns the body as a weft.Func.
func (m *method) bodyAdapter() string {
	p := m.part
	args := commas(append([]string{p.ctx}, selections(p.args, m.params)...))
	if m.fn.Signature().Variadic() {
		args += "..."
	}
	head := fmt.Sprintf("func(%s, %s %s)", p.ctxParam(), p.args, m.a)
	invoke := fmt.Sprintf("%s.%s(%s)", p.target(), m.bodyName(), args)
	switch len(m.results) {
	case 0:
		return fmt.Sprintf("%s (struct{}, error) {\nreturn struct{}{}, %s\n}", head, invoke)
	case 1:
		return fmt.Sprintf("%s (%s, error) {\nreturn %s\n}", head, m.r, invoke)
	}
	return fmt.Sprintf("%s (%s %s, %s error) {\n%s, %[4]s = %[6]s\nreturn %[2]s, %[4]s\n}",
		head, p.result, m.r, p.err, commas(selections(p.result, m.results)), invoke)
}

// emit writes the call of the aspect.
func (a *advice) emit(w *writer) {
	p := a.method.part
	begin, end := fmt.Sprintf("BeginLauncher(%s, %s)", quote(a.aspect.name), quote(a.args())), "EndLauncher"
	if a.aspect.launched == nil {
		begin, end = fmt.Sprintf("Begin(%s, %s, %s)", quote(a.aspect.name), p.file.qualified(a.aspect.stageConst), quote(a.args())), "End"
	}
	fn, method := p.file.qualified(a.aspect.fn), p.method
	if types := []string{a.method.a, a.method.r}; a.aspect.onSite {
		fn += bracketed(types[:min(a.aspect.fn.Signature().TypeParams().Len(), 2)])
	} else {
		method = fmt.Sprintf("(*%s.Method%s)(%s)", p.file.pkg(weftPath), bracketed(types), method)
	}
	w.from(a.directive.Pos, a.misfit)
	w.printf("if %s.%s {\n%[1]s.%[3]s(%s(%s, %s{", p.weaver, begin, end, fn, method, a.options)
	for _, s := range a.settings {
		w.from(s.pos, func(msg string) *fault {
			return faultf("%s of %s does not fit %s: %s", s.arg, a.aspect.name, a.method.bodyName(), msg).fixf("correct the value")
		})
		w.printf("\n%s: %s,", s.field, s.code)
	}
	if len(a.settings) > 0 {
		w.linef("")
	}
	w.linef("}))\n}")
}

// emitConstructor writes the function that users call, and the decorator's types.
func (p *part) emitConstructor(w *writer) {
	d, typ, weft := p.decorator, p.instance(p.decl.Name), p.file.pkg(weftPath)
	app, inner, options := p.names.pick("app", "weftApp"), p.names.pick(innerName, "value"), p.names.pick("options", "weaveOptions")
	w.linef("\n// %s returns %s behind the advice of [%s]. Methods without advice pass through.", d.function, inner, p.decl.Name)
	w.linef("func %s(%s *%s.App, %s %s, %s ...%[3]s.WeaveOption) (%[5]s, error) {", p.declared(d.function), app, weft, inner, typ, options)
	w.linef("%s := &%s{%s: %s}", p.recv, p.instance(d.name), d.inner, inner)
	w.linef("%s := %s.NewDecorator(%s, &%s, %d, %s, %s...)", p.weaver, p.file.pkg(weftgenPath), p.recv, inner, d.methods, app, options)
	for _, m := range p.methods {
		w.linef("%s.%s(%s)", p.recv, m.weave, p.weaver)
	}
	w.linef("if %s := %s.Finish(); %[1]s != nil {\nreturn nil, %[1]s\n}\nreturn %[3]s, nil\n}\n", p.err, p.weaver, p.recv)
	w.linef("type %s = %s\n", p.declared(d.inner), typ)
	p.emitStruct(w, d.name, []string{p.instance(d.inner), directive.FieldName + " " + p.instance(p.state)})
}
