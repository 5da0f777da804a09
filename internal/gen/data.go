package gen

import (
	"go/types"
	"slices"
	"strings"

	rule "github.com/weft/weft/internal/value"
)

// dataFlags say what an aspect does with a method's parameters and results.
var dataFlags = []string{"stores", "nostore", "keys", "nokey", "json"}

// flagged reports whether a flag is on a blank field, or on an argument that is
// given and not false.
func (a *advice) flagged(flag string) bool {
	return slices.ContainsFunc(a.aspect.flags[flag], func(name string) bool {
		given, ok := a.given(name)
		return name == "" || ok && !strings.EqualFold(strings.Trim(given.Raw, `"{}`), "false")
	})
}

// checkData refuses the parameters and results that weave would refuse.
func (a *advice) checkData() {
	g, pos := a.method.part.file.g, a.directive.Pos
	defaultKey := slices.ContainsFunc(a.aspect.arguments, func(arg *argument) bool {
		_, given := a.given(arg.name)
		return arg.params != nil && !given
	})
	if (defaultKey || a.flagged("keys")) && !a.flagged("nokey") {
		for _, param := range a.method.params {
			if err := a.unfit(param.obj.Type(), rule.InKey); err != nil {
				g.report(pos, faultf("parameter %s of %s cannot be part of the key of %s: %v", param.tag, a.method.bodyName(), a.aspect.name, err).
					fixf(`name what identifies the call, as in key="{req.ID}"`))
			}
		}
	}
	for _, param := range a.method.params {
		if t := param.obj.Type(); a.flagged("json") && !isGeneric(t) {
			if err := rule.CheckJSON(shape{t, a.method.part.file.view}); err != nil {
				g.report(pos, faultf("%s cannot store parameter %s of %s as JSON: %v", a.aspect.name, param.tag, a.method.bodyName(), err).
					fixf("pass an id, or a type whose fields are all exported data"))
			}
		}
	}
	if !a.flagged("stores") || a.flagged("nostore") {
		return
	}
	for _, result := range a.method.results {
		if err := a.unfit(result.obj.Type(), rule.Stored); err != nil {
			fix := "use a type made of data, or give it MarshalBinary and UnmarshalBinary"
			if names := a.aspect.flags["nostore"]; len(names) > 0 {
				fix += ", or set " + names[0] + "=true"
			}
			g.report(pos, faultf("%s cannot store the result %s of %s: %v", a.aspect.name, a.method.part.file.view.display(result.obj.Type()), a.method.bodyName(), err).
				fixf("%s", fix))
		}
	}
}

// unfit says why t is not fit for a use. A type parameter is known only to weave.
func (a *advice) unfit(t types.Type, use rule.Use) error {
	if isGeneric(t) {
		return nil
	}
	return rule.Check(shape{t, a.method.part.file.view}, use)
}
