package gen

import (
	"go/types"
	"strconv"
	"strings"
)

// key returns the value as a key.Template[in].
func (v *value) key(in types.Type) (string, error) {
	inText, env, err := v.keyEnv(in)
	if err != nil {
		return "", err
	}
	if len(v.exprs) == 0 {
		return "", faultf("%s is empty", v.label()).mendf(`write a key such as "{id}", or remove the argument`)
	}
	if err := v.missingBraces(); err != nil {
		return "", err
	}
	f := v.file()
	var parts []string
	for i, e := range v.exprs {
		if e == nil {
			parts = append(parts, f.pkg(keyPath)+".Text["+inText+"]("+strconv.Quote(v.arg.Parts[i].Text)+")")
			continue
		}
		code, err := v.code(e, env)
		if err != nil {
			return "", err
		}
		s := v.advice.method.part.speller()
		typ := s.spell(types.Default(e.Type))
		if s.unspellable != nil {
			return "", faultf("{%s} has type %s, which this package cannot name", e.Text, f.view.display(e.Type)).
				mendf("convert it to a string or a number").at(e.Pos)
		}
		parts = append(parts, v.keyValue(inText, typ, code))
	}
	return call(f.pkg(keyPath)+".New", parts), nil
}

// missingBraces catches key=id and Spring's key="#id", which would give every
// call the same key.
func (v *value) missingBraces() error {
	text, ok := v.arg.Literal()
	for _, param := range v.advice.method.params {
		if ok && (text == param.tag || strings.HasPrefix(text, param.tag+".") || strings.Contains(text, "#"+param.tag)) {
			return faultf("%s is the fixed text %q, not the parameter %s", v.label(), text, param.tag).
				mendf(`write "{%s}" for the parameter, or choose other text`, param.tag)
		}
	}
	return nil
}

// paramsKey returns the key.Template[in] that is made of all the parameters.
func (v *value) paramsKey(in types.Type) (string, error) {
	inText, env, err := v.keyEnv(in)
	if err != nil {
		return "", err
	}
	var parts []string
	for _, param := range v.advice.method.params {
		parts = append(parts, v.keyValue(inText, param.typ, env.args+"."+param.field))
	}
	return call(v.file().pkg(keyPath)+".Params["+inText+"]", parts), nil
}

// keyEnv spells a key's input type and says how to reach the call through it.
func (v *value) keyEnv(in types.Type) (string, env, error) {
	aspect, p := v.advice.aspect, v.advice.method.part
	text, err := v.advice.spell(in)
	if types.Identical(in, aspect.a) {
		return text, env{ctx: p.ctx, args: p.args}, err
	}
	if args := typeArgs(in, weftPath+".Return"); args != nil && types.Identical(args.At(0), aspect.a) && types.Identical(args.At(1), aspect.r) {
		return text, env{p.ctx, p.args + ".Args", p.args + ".Result"}, err
	}
	return "", env{}, faultf("%s is a key over %s", v.label(), v.file().view.display(in)).
		mendf("declare it as key.Template[A] or key.Template[weft.Return[A, R]]")
}

func (v *value) keyValue(in, typ, code string) string {
	p := v.advice.method.part
	return v.file().pkg(keyPath) + ".Value(" + funcLiteral(p.ctxParam()+", "+p.args+" "+in, typ, code) + ")"
}

// call writes a call, with a line for each argument if there are several.
func call(fn string, args []string) string {
	if len(args) < 2 {
		return fn + "(" + commas(args) + ")"
	}
	return fn + "(\n" + strings.Join(args, ",\n") + ",\n)"
}
