package gen

import (
	"go/constant"
	"go/types"
	"slices"
	"strings"
)

// enum returns the constants that t's package declares with type t. A duration,
// and a type that has a validator, are not limited to theirs.
func (v *value) enum(t types.Type) []*types.Const {
	name := qualifiedName(t)
	if name == "" || isDuration(t) || !isBasic(t, types.IsConstType) || v.file().g.cfg.Validators[name] != nil {
		return nil
	}
	// Importing completes a package that is so far known only through others.
	pkg, err := v.file().view.importer.Import(types.Unalias(t).(*types.Named).Obj().Pkg().Path())
	if err != nil {
		return nil
	}
	var choices []*types.Const
	for _, name := range pkg.Scope().Names() {
		if c, ok := pkg.Scope().Lookup(name).(*types.Const); ok && c.Exported() && types.Identical(c.Type(), t) {
			choices = append(choices, c)
		}
	}
	return choices
}

func (v *value) choose(choices []*types.Const, text string) (string, error) {
	fold := strings.NewReplacer("_", "", "-", "", " ", "").Replace
	for _, matches := range []func(string) bool{
		func(spelling string) bool { return spelling == text },
		func(spelling string) bool { return strings.EqualFold(fold(spelling), fold(text)) },
	} {
		for _, c := range choices {
			if slices.ContainsFunc(spellings(c), matches) {
				return v.file().qualified(c), nil
			}
		}
	}
	var names []string
	for _, c := range choices {
		names = append(names, spellings(c)[0])
	}
	return "", faultf("%s cannot be %q", v.label(), text).fixf("%s", oneOf(names))
}

// spellings returns the ways to write an enum's constant, the preferred one first.
func spellings(c *types.Const) []string {
	var all []string
	if c.Val().Kind() == constant.String && constant.StringVal(c.Val()) != "" {
		all = append(all, constant.StringVal(c.Val()))
	}
	if short := strings.TrimPrefix(c.Name(), types.Unalias(c.Type()).(*types.Named).Obj().Name()); short != "" {
		all = append(all, strings.ToLower(short))
	}
	return append(all, c.Name())
}
