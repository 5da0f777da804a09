package console

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/console/internal/figures"
	"github.com/weft/weft/console/internal/incident"
)

type methodsPage struct {
	list[methodRow]
	Charts trafficCharts `json:"charts"`
}

type methodRow struct {
	Name     string          `json:"name"`
	FullName string          `json:"full_name"`
	Package  string          `json:"package"`
	Chain    []step          `json:"chain"`
	Calls    count           `json:"calls"`
	Errors   count           `json:"errors"`
	Mean     span            `json:"mean_seconds"`
	P99      span            `json:"p99_seconds"`
	Charts   trafficCharts   `json:"charts"`
	Failures []incident.Call `json:"recent_errors,omitempty"` // not in the list
}

// trafficCharts plot one method, or all for "".
type trafficCharts struct {
	Calls   chart `json:"calls"`
	Errors  chart `json:"errors"`
	Latency chart `json:"latency"`
}

func (v *view) traffic(method string) trafficCharts {
	return trafficCharts{
		v.chart("Calls", perSecond, figures.Traffic, method, "calls"),
		v.chart("Errors", perSecond, figures.Traffic, method, "errors"),
		v.chart("Latency", inSeconds, figures.Traffic, method, "median", "p99"),
	}
}

type step struct {
	Name    string `json:"name"`
	Args    string `json:"args"`
	Stage   string `json:"stage"`
	Advisor bool   `json:"advisor"`
}

// Place returns the nearest stage that has a name, and whether the step is "at", "inside" or "outside" it.
func (s step) Place() (place struct{ Relation, Stage string }) {
	place.Relation, place.Stage = "at", s.Stage
	if i := strings.IndexAny(s.Stage, "+-"); i >= 0 {
		place.Relation, place.Stage = map[byte]string{'+': "inside", '-': "outside"}[s.Stage[i]], s.Stage[:i]
	}
	return place
}

// A ranking puts first the methods for which it is highest.
type ranking struct {
	name string
	of   func(weft.Traffic) float64
}

var rankings = []ranking{
	{"calls", func(t weft.Traffic) float64 { return float64(t.Calls) }},
	{"errors", func(t weft.Traffic) float64 { return float64(t.Errors) }},
	{"p99", func(t weft.Traffic) float64 { return figures.Quantile(t, 0.99) }},
	{"name", func(weft.Traffic) float64 { return 0 }},
}

func (m *monitor) methods(_ context.Context, name string) report {
	r := report{Figures: m.figures(name, figures.Traffic), Failures: m.incidents.Failures(name)}
	r.Methods = figures.Methods(m.app, func(method string) bool { return name == "" || method == name })
	return r
}

func (v *view) methods(_ context.Context, query url.Values) (any, error) {
	chosen, sortErr := choose(query, "sort", rankings, func(r ranking) string { return r.name })
	rank := append(chosen, rankings[0])[0].of
	var all []*figures.Method
	for i := range v.Methods {
		all = append(all, &v.Methods[i])
	}
	slices.SortStableFunc(all, func(a, b *figures.Method) int { return cmp.Compare(rank(b.Traffic), rank(a.Traffic)) })
	l, err := listOf(query, all, func(m *figures.Method) string {
		words := []string{m.FullName}
		for _, s := range m.Chain {
			words = append(words, s.Name, s.Args)
		}
		return strings.Join(words, " ")
	}, v.methodRow)
	return methodsPage{l, v.traffic("")}, cmp.Or(sortErr, err)
}

func (v *view) method(_ context.Context, query url.Values) (any, error) {
	name := query.Get("name")
	i := slices.IndexFunc(v.Methods, func(m figures.Method) bool { return m.FullName == name })
	if i < 0 {
		return nil, weft.Errorf(weft.NotFound, "there is no method %q; choose one from the list", name)
	}
	row := v.methodRow(&v.Methods[i])
	row.Failures = incident.LatestOfEachCode(v.Failures)
	return row, nil
}

func (v *view) methodRow(m *figures.Method) methodRow {
	row := methodRow{
		Name: m.Name, FullName: m.FullName, Package: m.Package, Chain: []step{},
		Calls: count(m.Traffic.Calls), Errors: count(m.Traffic.Errors),
		Mean: span(figures.Mean(m.Traffic)), P99: span(figures.Quantile(m.Traffic, 0.99)), Charts: v.traffic(m.FullName),
	}
	for _, s := range m.Chain {
		row.Chain = append(row.Chain, step{s.Name, s.Args, s.Stage.String(), s.Advisor})
	}
	return row
}
