package gen

import (
	"fmt"
	"go/types"
	"slices"
)

// takesError reports whether an option is a function that is given the method's error.
func takesError(field *types.Var) bool {
	sig, ok := field.Type().Underlying().(*types.Signature)
	return ok && sig.Params().Len() > 0 && isError(sig.Params().At(sig.Params().Len()-1).Type())
}

// isSubstitute reports whether an option is a func(context.Context, A, error) (R, error).
func (v *value) isSubstitute(sig *types.Signature) bool {
	_, in, ok := v.callParams(sig)
	results := sig.Results()
	return ok && in.ctx != "" && in.args != "" && in.result == "" && in.err != "" &&
		results.Len() == 2 && types.Identical(results.At(0).Type(), v.advice.aspect.r) && isError(results.At(1).Type())
}

// substitute adapts a function that has the method's parameters, then an error, and its results.
func (v *value) substitute(option *types.Signature) (string, error) {
	m, own := v.advice.method, v.advice.method.fn.Signature()
	given := append(slices.Collect(own.Params().Variables()), types.NewParam(0, nil, errName, m.errResult().Type()))
	want := types.NewSignatureType(nil, nil, nil, types.NewTuple(given...), own.Results(), false)
	if !v.isFunc() || !types.AssignableTo(v.single().Type.Underlying(), want) {
		return "", faultf("%s needs a %s", v.label(), v.file().view.display(want)).fixf("write one, and name it in braces, as in %s={%s.other}", v.name, m.part.recv)
	}
	params, in, _ := v.callParams(option)
	fn, err := v.code(v.single(), env{})
	args := []string{in.ctx}
	for _, param := range m.params {
		args = append(args, in.args+"."+param.field)
	}
	var results []string
	for _, result := range m.results {
		if results = append(results, m.part.result); len(m.results) > 1 {
			results[len(results)-1] += "." + result.field
		}
	}
	return fmt.Sprintf("func(%s) (%s %s, _ error) {\n%s = %s(%s)\nreturn %[2]s, %[7]s\n}",
		commas(params), m.part.result, m.r, commas(append(results, in.err)), fn, commas(append(args, in.err)), in.err), err
}
