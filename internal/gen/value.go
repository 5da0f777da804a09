package gen

import (
	"fmt"
	"go/constant"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/directive"
)

// A value is what a directive gives for one argument. Its methods return the Go
// code that gives it to a field of some type.
type value struct {
	advice *advice
	name   string
	arg    directive.Arg
	exprs  []*expr // one for each of the argument's parts; nil for text
}

func (a *advice) newValue(name string, arg directive.Arg) (*value, error) {
	v := &value{advice: a, name: name, arg: arg, exprs: make([]*expr, len(arg.Parts))}
	for i, part := range arg.Parts {
		if part.Expr {
			var err error
			if v.exprs[i], err = a.checkExpr(part, a.origin(name)); err != nil {
				return nil, err
			}
		}
	}
	return v, nil
}

// label names the argument in messages.
func (v *value) label() string { return v.name + " of " + v.advice.aspect.name }

func (v *value) file() *file { return v.advice.method.part.file }

// single returns the expression that is the whole value, or nil.
func (v *value) single() *expr {
	if len(v.exprs) != 1 {
		return nil
	}
	return v.exprs[0]
}

// field returns the code for a field of type t.
func (v *value) field(t types.Type) (string, error) {
	if in := keyInput(t); in != nil && (v.single() == nil || keyInput(v.single().Type) == nil) {
		return v.key(in)
	}
	if isKeyForm(t) && (v.single() == nil || !isKeyForm(v.single().Type)) {
		return v.form()
	}
	if sig, ok := t.Underlying().(*types.Signature); ok && sig.Results().Len() == 1 {
		if params, in, ok := v.callParams(sig); ok && !v.isFunc() {
			return v.function(params, in, sig.Results().At(0).Type())
		}
	}
	if sig, ok := t.Underlying().(*types.Signature); ok && v.isSubstitute(sig) {
		return v.substitute(sig)
	}
	return v.as(t, env{})
}

// isTextOfCall reports whether the field is text that may be made of the parameters.
func (v *value) isTextOfCall(field *types.Var) bool {
	sig, ok := field.Type().Underlying().(*types.Signature)
	if !ok || sig.Results().Len() != 1 || !isBasic(sig.Results().At(0).Type(), types.IsString) {
		return false
	}
	_, in, ok := v.callParams(sig)
	return ok && in.args != ""
}

// isFunc reports whether the value is itself a function.
func (v *value) isFunc() bool {
	if v.single() == nil {
		return false
	}
	_, ok := v.single().Type.Underlying().(*types.Signature)
	return ok
}

// callParams returns the parameters of a function that is evaluated for each
// call, and false if sig takes more than the context, A, R and an error, in that order.
func (v *value) callParams(sig *types.Signature) (params []string, in env, ok bool) {
	m, aspect := v.advice.method, v.advice.aspect
	next := func(matches func(types.Type) bool) bool {
		return len(params) < sig.Params().Len() && matches(sig.Params().At(len(params)).Type())
	}
	if next(isContext) {
		in.ctx, params = m.part.ctx, append(params, m.part.ctxParam())
	}
	if next(func(t types.Type) bool { return types.Identical(t, aspect.a) }) {
		in.args, params = m.part.args, append(params, m.part.args+" "+m.a)
	}
	if next(func(t types.Type) bool { return types.Identical(t, aspect.r) }) {
		in.result, params = m.part.result, append(params, m.part.result+" "+m.r)
	}
	if next(isError) {
		in.err, params = m.part.err, append(params, m.part.err+" error")
	}
	return params, in, len(params) == sig.Params().Len()
}

func (v *value) function(params []string, in env, result types.Type) (string, error) {
	code, err := v.as(result, in)
	if err != nil {
		return "", err
	}
	typ, err := v.advice.spell(result)
	return funcLiteral(commas(params), typ, code), err
}

func funcLiteral(params, result, code string) string {
	return fmt.Sprintf("func(%s) %s { return %s }", params, result, code)
}

// as returns the value as an expression of type t.
func (v *value) as(t types.Type, in env) (string, error) {
	e := v.single()
	if e != nil && v.assignable(e, t) {
		if isDuration(t) && e.Value != nil && (!isDuration(e.Type) || constant.Sign(e.Value) < 0) {
			return "", faultf("{%s} is a bare or negative number, but %s is a duration", e.Text, v.label()).
				fixf("write one such as 10m or {10 * time.Minute}")
		}
		return v.code(e, in)
	}
	if pointer, ok := t.Underlying().(*types.Pointer); ok && isBasic(pointer.Elem(), types.IsConstType) {
		return v.pointer(pointer.Elem(), in)
	}
	if text, ok := v.arg.Literal(); ok {
		return v.literal(t, text)
	}
	if isBasic(t, types.IsString) && len(v.enum(t)) == 0 {
		return v.template(t, in)
	}
	view := v.file().view
	if e != nil {
		return "", faultf("{%s} has type %s, but %s needs %s", e.Text, view.display(types.Default(e.Type)), v.label(), view.display(t)).
			fixf("convert it, or write a value such as %s", example(t))
	}
	return "", faultf("%s needs %s, so it cannot mix text and expressions", v.label(), view.display(t)).
		fixf("write a plain value or one {expression}")
}

// assignable reports whether e may be assignable to t. It leaves to the final
// type check what depends on the aspect's type parameters or on methods that
// are not generated yet.
func (v *value) assignable(e *expr, t types.Type) bool {
	return types.AssignableTo(e.Type, t) || types.IsInterface(t) || isGeneric(t)
}

func (v *value) pointer(elem types.Type, in env) (string, error) {
	code, err := v.as(elem, in)
	if err != nil {
		return "", err
	}
	_, isLiteral := v.arg.Literal()
	typed := isDuration(elem) || isLiteral && len(v.enum(elem)) > 0 ||
		slices.ContainsFunc([]types.BasicKind{types.Bool, types.String, types.Int}, func(k types.BasicKind) bool { return elem == types.Typ[k] })
	if !typed {
		code, err = v.convert(elem, code)
	}
	return "new(" + code + ")", err
}

func (v *value) convert(t types.Type, code string) (string, error) {
	typ, err := v.advice.spell(t)
	return typ + "(" + code + ")", err
}

// template joins the value's text and expressions into a string of type t.
func (v *value) template(t types.Type, in env) (string, error) {
	var terms []string
	for i, e := range v.exprs {
		if e == nil {
			terms = append(terms, strconv.Quote(v.arg.Parts[i].Text))
			continue
		}
		code, err := v.code(e, in)
		switch {
		case err != nil:
			return "", err
		case printsAddress(e.Type):
			return "", faultf("{%s} has type %s, whose text would hold an address in memory", e.Text, v.file().view.display(e.Type)).
				fixf("use the value that it points to, or the fields that tell calls apart").at(e.Pos)
		case !types.AssignableTo(e.Type, types.Typ[types.String]):
			code = v.file().pkg("fmt") + ".Sprint(" + code + ")"
		}
		terms = append(terms, code)
	}
	code := strings.Join(terms, " + ")
	if types.Identical(t, types.Typ[types.String]) {
		return code, nil
	}
	return v.convert(t, code)
}
