package gen

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/types"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// literal returns plain text as a value of type t.
func (v *value) literal(t types.Type, text string) (string, error) {
	if validate := v.file().g.cfg.Validators[qualifiedName(t)]; validate != nil {
		if err := validate(text); err != nil {
			problem, fix, ok := strings.Cut(err.Error(), "; ")
			if !ok {
				fix = "correct the value"
			}
			return "", faultf("%s is invalid: %s", v.label(), problem).fixf("%s", fix)
		}
	}
	if choices := v.enum(t); len(choices) > 0 {
		return v.choose(choices, text)
	}
	if isDuration(t) {
		d, err := parseDuration(text)
		if err != nil {
			return "", faultf("%s is %q, %v", v.label(), text, err).fixf("write a duration such as 30s, 10m, 1d12h or PT30S")
		}
		return durationCode(v.file().pkg("time"), d), nil
	}
	switch u := t.Underlying().(type) {
	case *types.Slice:
		return v.list(t, u.Elem(), text)
	case *types.Basic:
		code, err := basicCode(u, text)
		if err != nil && isOperation(text) {
			return "", faultf("%s is the text %q, not an expression", v.label(), text).fixf("put it in braces: {%s}", text)
		}
		if err != nil {
			return "", faultf("%s is %q, %v", v.label(), text, err).fixf("write a value such as %s, or an {expression}", example(t))
		}
		return code, nil
	}
	return "", faultf("%s needs %s, which plain text cannot give", v.label(), v.file().view.display(t)).fixf("write an {expression}")
}

// isOperation reports whether text reads as Go code, such as "id > 0" or "s.enabled".
func isOperation(text string) bool {
	e, err := parser.ParseExpr(text)
	if err != nil {
		return false
	}
	switch e.(type) {
	case *ast.BinaryExpr, *ast.CallExpr, *ast.SelectorExpr:
		return true
	}
	return false
}

func (v *value) list(t, elem types.Type, text string) (string, error) {
	var items []string
	if text != "" {
		for item := range strings.SplitSeq(strings.ReplaceAll(text, "，", ","), ",") {
			if item = strings.TrimSpace(item); item == "" {
				return "", faultf("%s has an empty item", v.label()).fixf("remove the extra comma, and quote a list that has spaces")
			}
			// "a;b" would be one permission that nobody has, or one name that omits nothing.
			if i := indexOfStray(item); i >= 0 && slices.Contains(v.file().g.cfg.Builtins, v.advice.aspect.fn.Pkg().Path()) {
				r, _ := utf8.DecodeRuneInString(item[i:])
				return "", faultf("%s has %q in the item %q", v.label(), r, item).fixf("separate items with commas, use ASCII punctuation, and put a space before a // remark; if it is meant, write {[]string{%q}}", item)
			}
			code, err := v.literal(elem, item)
			if err != nil {
				return "", err
			}
			items = append(items, code)
		}
	}
	typ, err := v.advice.spell(t)
	return typ + "{" + commas(items) + "}", err
}

// indexOfStray finds what was not meant as a part of a list's item, or returns -1.
func indexOfStray(item string) int {
	return max(strings.Index(item, "//"), strings.IndexFunc(item, func(r rune) bool {
		return r == ';' || r == '|' || r == '｜' || unicode.IsSpace(r) || r >= utf8.RuneSelf && unicode.IsPunct(r)
	}))
}

func basicCode(t *types.Basic, text string) (string, error) {
	// The size of int is that of the widest target; the final type check has the real one.
	bits := 8 * int(types.SizesFor("gc", "amd64").Sizeof(t))
	var code string
	var err error
	switch info := t.Info(); {
	case info&types.IsString != 0:
		return strconv.Quote(text), nil
	case info&types.IsBoolean != 0:
		if code = strings.ToLower(text); code != "true" && code != "false" {
			return "", errors.New("which is neither true nor false")
		}
	case info&types.IsUnsigned != 0:
		var n uint64
		n, err = strconv.ParseUint(text, 10, bits)
		code = strconv.FormatUint(n, 10)
	case info&types.IsInteger != 0:
		var n int64
		n, err = strconv.ParseInt(text, 10, bits)
		code = strconv.FormatInt(n, 10)
	default:
		var x float64
		if x, err = strconv.ParseFloat(text, bits); math.IsNaN(x) || math.IsInf(x, 0) {
			err = strconv.ErrRange
		}
		code = strconv.FormatFloat(x, 'g', -1, min(bits, 64))
	}
	if err != nil {
		return "", errors.New("which is not a number that fits " + t.Name())
	}
	return code, nil
}

// example returns a value that a field of type t would take, for messages.
func example(t types.Type) string {
	switch u := t.Underlying().(type) {
	case *types.Pointer:
		return example(u.Elem())
	case *types.Signature:
		if u.Results().Len() == 1 {
			return example(u.Results().At(0).Type())
		}
	}
	switch {
	case isDuration(t):
		return "10m"
	case isBasic(t, types.IsBoolean):
		return "true"
	case isBasic(t, types.IsNumeric) && qualifiedName(t) == "":
		return "10"
	}
	return "…"
}
