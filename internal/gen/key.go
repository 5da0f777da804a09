package gen

import (
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	rule "github.com/weft/weft/internal/value"
)

// key returns the value as a key.Template[in].
func (v *value) key(in types.Type) (string, error) {
	inText, env, err := v.keyEnv(in)
	if err != nil {
		return "", err
	}
	return v.keyTemplate(inText, env)
}

// form returns the value as a *key.Form over the method's weft.Return.
func (v *value) form() (string, error) {
	m := v.advice.method
	code, err := v.keyTemplate(v.file().pkg(weftPath)+".Return["+m.a+", "+m.r+"]", v.returnEnv())
	return code + ".Form", err
}

func (v *value) returnEnv() env {
	p := v.advice.method.part
	return env{ctx: p.ctx, args: p.args + ".Args", result: p.args + ".Result"}
}

// keyTemplate returns the value as a key.Template whose input is spelt inText.
func (v *value) keyTemplate(inText string, env env) (string, error) {
	if len(v.exprs) == 0 {
		return "", faultf("%s is empty", v.label()).fixf(`write a key such as "{id}", or remove the argument`)
	}
	if err := v.missingBraces(true); err != nil {
		return "", err
	}
	f := v.file()
	var parts []string
	for i, e := range v.exprs {
		if e == nil {
			parts = append(parts, f.pkg(keyPath)+".Text("+strconv.Quote(v.arg.Parts[i].Text)+")")
			continue
		}
		code, err := v.code(e, env)
		if err != nil {
			return "", err
		}
		if err := v.advice.unfit(e.Type, rule.InKey); err != nil {
			return "", faultf("{%s} cannot be part of a key: %v", e.Text, err).fixf(`name what identifies the call, as in "{req.ID}"`).at(e.Pos)
		}
		s := v.advice.method.part.speller()
		typ := s.spell(types.Default(e.Type))
		if s.unspellable != nil {
			return "", faultf("{%s} has type %s, which this package cannot name", e.Text, f.view.display(e.Type)).
				fixf("convert it to a string or a number").at(e.Pos)
		}
		part := v.keyValue(inText, types.Default(e.Type), typ, code)
		if env.result != "" && strings.Contains(code, env.result) {
			part = f.pkg(keyPath) + ".Late(" + part + ")"
		}
		parts = append(parts, part)
	}
	return call(f.pkg(keyPath)+".New["+inText+"]", parts), nil
}

// foreignPlaceholder matches Spring's #p0 and #root, and the verbs of fmt.
var foreignPlaceholder = regexp.MustCompile(`#([ap]\d+|root|result)\b|%[dsv]\b`)

// keyWord matches a word, with the sigil that other languages put before a variable.
var keyWord = regexp.MustCompile(`([#$]?)([\pL\pN_]+)`)

// missingBraces catches text that was meant as a value, as in key=id, key=user:id
// and key="#id", and that would give different calls the same key or name. Bare words
// are suspect only in a key.
func (v *value) missingBraces(isKey bool) error {
	_, fixed := v.arg.Literal()
	for _, part := range v.arg.Parts {
		if part.Expr {
			continue
		}
		text := part.Text
		if found := foreignPlaceholder.FindString(text); found != "" {
			return faultf("%s in %s is fixed text, not a value", found, v.label()).fixf(`put a parameter's name in braces, as in "user:{id}"`)
		}
		for _, word := range keyWord.FindAllStringSubmatch(text, -1) {
			sigil, name := word[1], word[2]
			isParam := slices.ContainsFunc(v.advice.method.params, func(p variable) bool { return p.tag == name })
			whole := text == name || strings.HasSuffix(text, ":"+name) || strings.HasPrefix(text, name+".") || strings.Contains(text, ":"+name+".")
			if isParam && (sigil != "" || isKey && fixed && whole) {
				return faultf("%s is the fixed text %q, not the parameter %s", v.label(), text, name).
					fixf(`write "{%s}" for the parameter, or choose other text`, name)
			}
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
		parts = append(parts, v.keyValue(inText, param.obj.Type(), param.typ, env.args+"."+param.field))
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
		return text, v.returnEnv(), err
	}
	return "", env{}, faultf("%s is a key over %s", v.label(), v.file().view.display(in)).
		fixf("declare it as key.Template[A] or key.Template[weft.Return[A, R]]")
}

// keyValue returns the key.Part for an expression of type t, which is spelt typ.
func (v *value) keyValue(in string, t types.Type, typ, code string) string {
	p, key := v.advice.method.part, v.file().pkg(keyPath)
	item := "Ref(new(" + code + "))"
	if basic, ok := t.Underlying().(*types.Basic); ok {
		switch info := basic.Info(); {
		case info&types.IsString != 0:
			item = "String(" + code + ")"
		case info&types.IsUnsigned != 0:
			item = "Uint(" + code + ")"
		case info&types.IsInteger != 0:
			item = "Int(" + code + ")"
		}
	}
	return key + ".Field[" + typ + "](" + funcLiteral(p.ctxParam()+", "+p.args+" "+in, key+".Item", key+"."+item) + ")"
}

// call writes a call, with a line for each argument if there are several.
func call(fn string, args []string) string {
	if len(args) < 2 {
		return fn + "(" + commas(args) + ")"
	}
	return fn + "(\n" + strings.Join(args, ",\n") + ",\n)"
}
