package vet

import (
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"

	"github.com/weft/weft/internal/directive"
)

// wovenInterfaces holds the directives of each one's methods, by its full name.
type wovenInterfaces map[string]map[string][]*directive.Directive

func fullName(obj types.Object) string { return obj.Pkg().Path() + "." + obj.Name() }

func findInterfaces(pkgs []*packages.Package) wovenInterfaces {
	found := wovenInterfaces{}
	for obj, t := range scannedTypes(pkgs) {
		if all, ok := obj.Type().Underlying().(*types.Interface); ok {
			found[fullName(obj)] = directivesOf(t, all)
		}
	}
	return found
}

// reportDropped reports a woven interface that embeds another and lacks its directives.
// Embedding brings in the methods, but not their advice.
func (found wovenInterfaces) reportDropped(pass *analysis.Pass) {
	for _, name := range pass.Pkg.Scope().Names() {
		outer := pass.Pkg.Scope().Lookup(name)
		own, woven := found[fullName(outer)]
		if !woven {
			continue
		}
		for _, inner := range found.embeddedIn(outer.Type()) {
			theirs := found[fullName(inner)]
			for _, method := range slices.Sorted(maps.Keys(theirs)) {
				for _, d := range theirs[method] {
					if !slices.ContainsFunc(own[method], func(o *directive.Directive) bool { return strings.EqualFold(o.Name(), d.Name()) }) {
						pass.Reportf(outer.Pos(), "%s runs %s without the //weft:%s that it has in %s; repeat the method in %s with that directive, or mark %[5]s %s if the inner value has it",
							directive.DecoratorFor(name), method, d.Name(), inner.Name(), name, ignoreComment)
					}
				}
			}
		}
	}
}

// embeddedIn returns the nearest woven interfaces. Each answers for those that it embeds itself.
func (found wovenInterfaces) embeddedIn(t types.Type) (inner []types.Object) {
	all, ok := t.Underlying().(*types.Interface)
	if !ok {
		return nil
	}
	for e := range all.EmbeddedTypes() {
		if named, ok := types.Unalias(e).(*types.Named); ok && named.Obj().Pkg() != nil && found[fullName(named.Obj())] != nil {
			inner = append(inner, named.Obj())
		} else {
			inner = append(inner, found.embeddedIn(e)...)
		}
	}
	return inner
}
