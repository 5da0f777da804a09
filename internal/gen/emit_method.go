package gen

import (
	"fmt"
	"maps"
	"strings"
	"unicode"
	"unicode/utf8"
)

// emitExported writes the method that callers use. It keeps the user's names,
// and so must not mention a package in its body: a parameter could hide it.
func (m *method) emitExported(w *writer) {
	p, sig := m.part, m.fn.Signature()
	names := newScope(nil)
	maps.Copy(names.declared, variableNames(m.body.Decl))
	own := sig.Recv().Name()
	if p.decorator != nil {
		for _, name := range signatureNames(sig) {
			names.declared[name] = true
		}
		own = ""
	}
	for _, name := range append([]string{m.argsName}, p.typeParams...) {
		names.declared[name] = true
	}
	name := func(declared, fallback string) string {
		if isNamed(declared) {
			return declared
		}
		return names.pick(fallback)
	}

	recv, ctx := name(own, p.recv), name(m.ctxParam().Name(), ctxName)
	params, args := []string{ctx + " " + p.file.pkg("context") + ".Context"}, []string{}
	for i, param := range m.params {
		arg, typ := name(param.obj.Name(), param.tag), param.typ
		if sig.Variadic() && i == len(m.params)-1 {
			typ = variadic(typ)
		}
		params, args = append(params, arg+" "+typ), append(args, arg)
	}
	invoke := fmt.Sprintf("%s.Func(%q)(%s, %s{%s})", m.chainField(recv), m.fullName(), ctx, m.a, commas(args))

	w.from(m.body.Decl.Name.Pos(), nil)
	m.emitDoc(w)
	w.linef("func (%s *%s) %s(%s) (%s) {", recv, p.instance(p.owner()), m.body.Name, commas(params), m.exportedResults())
	switch {
	case m.launched != "" || len(m.results) == 1:
		w.linef("return %s", invoke)
	case len(m.results) == 0:
		assign := ":="
		if isNamed(m.errResult().Name()) {
			assign = "="
		}
		err := name(m.errResult().Name(), "err")
		w.linef("_, %s %s %s\nreturn %[1]s", err, assign, invoke)
	default:
		r, err := names.pick("r", "results"), name(m.errResult().Name(), "err")
		w.linef("%s, %s := %s\nreturn %s, %[2]s", r, err, invoke, commas(selections(r, m.results)))
	}
	w.linef("}")
}

func (m *method) exportedResults() string {
	if m.launched != "" {
		return m.launched
	}
	var results []string
	for _, result := range m.results {
		results = append(results, result.obj.Name()+" "+result.typ)
	}
	return commas(append(results, m.errResult().Name()+" error"))
}

// emitDoc writes the body's own doc, the advice, and a link back to the body.
func (m *method) emitDoc(w *writer) {
	w.linef("")
	if doc := m.body.Decl.Doc.Text(); doc != "" {
		rest, ok := strings.CutPrefix(doc, m.bodyName())
		if next, _ := utf8.DecodeRuneInString(rest); ok && !unicode.In(next, unicode.Latin, unicode.Digit) {
			doc = m.body.Name + rest
		}
		for line := range strings.Lines(doc) {
			if !strings.HasPrefix(line, "\t") {
				line = " " + line
			}
			w.WriteString("//" + line)
		}
		w.linef("//")
	}
	if len(m.chain) == 0 {
		w.linef("// %s has no directives.", m.body.Name)
	} else {
		w.linef("// %s runs this advice, outermost first:\n//", m.body.Name)
	}
	for _, a := range m.chain {
		w.linef("//\t%s %s", a.aspect.name, a.args())
	}
	if m.part.decorator == nil {
		w.linef("//\n// The body is [%s.%s].", m.part.decl.Name, m.bodyName())
	}
}

// chainField returns the field that holds the method's chain.
func (m *method) chainField(recv string) string {
	if m.part.field != "" {
		return recv + ".weft." + m.part.field + "." + m.field
	}
	return recv + ".weft." + m.field
}

// selections returns the fields of base that hold the variables.
func selections(base string, vars []variable) []string {
	var fields []string
	for _, v := range vars {
		fields = append(fields, base+"."+v.field)
	}
	return fields
}
