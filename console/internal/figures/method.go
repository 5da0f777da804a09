package figures

import (
	"cmp"
	"slices"

	"github.com/weft/weft"
)

// A Method describes itself, since another node may have methods that this one has not.
type Method struct {
	Name, FullName, Package string
	Chain                   []weft.Step
	Traffic                 weft.Traffic
}

// Methods returns the App's methods whose full names are wanted.
func Methods(app *weft.App, wanted func(string) bool) (all []Method) {
	for _, m := range app.Methods() {
		if name := m.FullName(); wanted(name) {
			all = append(all, Method{m.String(), name, m.Package, chainOf(m), app.Traffic(m)})
		}
	}
	return all
}

// chainOf lists each directive once, as its author wrote it. Some add no advice, as a
// schedule does. Others add a second part further in, as a scope does to see that it is used.
func chainOf(m weft.Info) []weft.Step {
	var steps []weft.Step
	for _, d := range m.Directives {
		if !slices.ContainsFunc(m.Chain, func(s weft.Step) bool { return s.Name == d.Name }) {
			steps = append(steps, weft.Step{Name: d.Name, Args: d.Args, Stage: d.Stage})
		}
	}
	for _, s := range m.Chain {
		if s.Advisor && s.Name == "scope.hide" { // scope.Use puts it on every method that has no scope
			continue
		}
		if s.Advisor || !slices.ContainsFunc(steps, func(outer weft.Step) bool {
			return !outer.Advisor && outer.Name == s.Name && outer.Args == s.Args && outer.Stage != s.Stage
		}) {
			steps = append(steps, s)
		}
	}
	slices.SortStableFunc(steps, func(a, b weft.Step) int { return cmp.Compare(a.Stage, b.Stage) })
	return steps
}
