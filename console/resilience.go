package console

import (
	"context"
	"net/url"
)

// A policyRow is a retry, a timeout, a breaker, a bulkhead, a fallback or a cache that serves stale values.
type policyRow struct {
	Kind    string           `json:"kind"`
	Name    string           `json:"name"`
	Figures map[string]count `json:"figures"`
	Chart   chart            `json:"chart"`

	Shown []figure `json:"-"` // the figures, in order
	kind  *policyKind
}

type figure struct {
	Name  string
	Value count
	Alarm bool
}

// A policyKind lists the figures of its rows. The first that is an alarm has the chart.
type policyKind struct {
	name    string
	figures []figureSource
}

type figureSource struct {
	name, metric, of string
	alarm            bool
}

var policyKinds = []policyKind{
	{"breaker", []figureSource{
		{"succeeded", "breaker.calls", "succeeded", false}, {"failed", "breaker.calls", "failed", true}, {"refused", "breaker.calls", "refused", true},
		{"open", "breaker.circuits", "open", true}, {"half open", "breaker.circuits", "half_open", true},
	}},
	{"bulkhead", []figureSource{
		{"admitted at once", "bulkhead.calls", "admitted", false}, {"after a wait", "bulkhead.calls", "waited", false}, {"refused", "bulkhead.calls", "refused", true},
		{"running", "bulkhead.inside", "running", false}, {"waiting", "bulkhead.inside", "waiting", false}, {"ms waited", "bulkhead.wait", "", false},
	}},
	{"retry", []figureSource{{"succeeded", "retry.attempts", "succeeded", false}, {"retried", "retry.attempts", "retried", true}, {"failed", "retry.attempts", "failed", true}}},
	{"timeout", []figureSource{{"expired", "timeout.expired", "", true}}},
	{"fallback", []figureSource{{"answered", "fallback.runs", "succeeded", true}, {"failed", "fallback.runs", "failed", true}}},
	{"cache", []figureSource{{"stale reads", "cache.stale", "", true}}},
}

func (v *view) resilience(_ context.Context, query url.Values) (any, error) {
	var rows []policyRow
	for i, kind := range policyKinds {
		for _, name := range v.Readings.Names(kind.figures[0].metric) {
			if kind.name != "cache" || v.value(kind.figures[0].metric, name, "") > 0 {
				rows = append(rows, policyRow{Kind: kind.name, Name: name, kind: &policyKinds[i]})
			}
		}
	}
	return listOf(query, rows, func(r policyRow) string { return r.Kind + " " + r.Name }, func(r policyRow) policyRow {
		r.Figures = map[string]count{}
		for _, f := range r.kind.figures {
			r.Figures[f.name] = v.value(f.metric, r.Name, f.of)
			if r.Shown = append(r.Shown, figure{f.name, r.Figures[f.name], f.alarm}); f.alarm && r.Chart.Lines == nil {
				r.Chart = v.chart("Trouble", perSecond, f.metric, r.Name, f.of)
				r.Chart.Lines[0].Name = "failed"
			}
		}
		return r
	})
}
