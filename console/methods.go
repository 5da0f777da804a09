package console

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/weft/weft"
)

type methodsPage struct {
	list[methodRow]
	Charts trafficCharts `json:"charts"`
}

type methodRow struct {
	Name     string        `json:"name"`
	FullName string        `json:"full_name"`
	Package  string        `json:"package"`
	Chain    []step        `json:"chain"`
	Calls    count         `json:"calls"`
	Errors   count         `json:"errors"`
	Mean     span          `json:"mean_seconds"`
	P99      span          `json:"p99_seconds"`
	Charts   trafficCharts `json:"charts"`
}

type step struct {
	Name    string `json:"name"`
	Args    string `json:"args"`
	Stage   string `json:"stage"`
	Advisor bool   `json:"advisor"`
}

type measured struct {
	weft.Info
	traffic weft.Traffic
}

// A ranking puts first the methods for which it is highest.
type ranking struct {
	name string
	of   func(weft.Traffic) float64
}

var rankings = []ranking{
	{"calls", func(t weft.Traffic) float64 { return float64(t.Calls) }},
	{"errors", func(t weft.Traffic) float64 { return float64(t.Errors) }},
	{"p99", func(t weft.Traffic) float64 { return float64(quantile(t, 0.99)) }},
	{"name", func(weft.Traffic) float64 { return 0 }},
}

func (c *console) methods(_ context.Context, query url.Values) (any, error) {
	chosen, sortErr := choose(query, "sort", rankings, func(r ranking) string { return r.name })
	rank := append(chosen, rankings[0])[0].of
	var all []*measured
	for _, info := range c.app.Methods() {
		all = append(all, &measured{info, c.app.Traffic(info)})
	}
	slices.SortStableFunc(all, func(a, b *measured) int { return cmp.Compare(rank(b.traffic), rank(a.traffic)) })
	l, err := listOf(query, all, func(m *measured) string {
		words := []string{m.FullName()}
		for _, s := range stepsOf(m.Info) {
			words = append(words, s.Name, s.Args)
		}
		return strings.Join(words, " ")
	}, c.methodRow)
	return methodsPage{l, c.history.traffic("")}, cmp.Or(sortErr, err)
}

func (c *console) method(_ context.Context, query url.Values) (any, error) {
	name := query.Get("name")
	for _, info := range c.app.Methods() {
		if info.FullName() == name {
			return c.methodRow(&measured{info, c.app.Traffic(info)}), nil
		}
	}
	return nil, weft.Errorf(weft.NotFound, "there is no method %q; choose one from the list", name)
}

func (c *console) methodRow(m *measured) methodRow {
	row := methodRow{
		Name: m.String(), FullName: m.FullName(), Package: m.Package, Chain: []step{},
		Calls: count(m.traffic.Calls), Errors: count(m.traffic.Errors),
		Mean: spanOf(m.traffic.Total) / span(max(timed(m.traffic), 1)), P99: quantile(m.traffic, 0.99),
		Charts: c.history.traffic(m.FullName()),
	}
	for _, s := range stepsOf(m.Info) {
		row.Chain = append(row.Chain, step{s.Name, s.Args, s.Stage.String(), s.Advisor})
	}
	return row
}

// stepsOf is the chain, with the directives that add no advice, such as a schedule.
func stepsOf(m weft.Info) []weft.Step {
	var steps []weft.Step
	for _, d := range m.Directives {
		if !slices.ContainsFunc(m.Chain, func(s weft.Step) bool { return s.Name == d.Name }) {
			steps = append(steps, weft.Step{Name: d.Name, Args: d.Args, Stage: d.Stage})
		}
	}
	steps = append(steps, m.Chain...)
	slices.SortStableFunc(steps, func(a, b weft.Step) int { return cmp.Compare(a.Stage, b.Stage) })
	return steps
}
