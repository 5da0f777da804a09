package console

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
)

// A guardRow is a limit, a dedupe guard, a permission check or a data scope. The
// last two count only their refusals.
type guardRow struct {
	Kind     string `json:"kind"`
	Name     string `json:"name"`
	Admitted *count `json:"admitted,omitempty"`
	Replayed *count `json:"replayed,omitempty"`
	Refused  count  `json:"refused"`
	Chart    chart  `json:"chart"`

	metric, refusal string // the series of its refusals
}

// Short is the name without its import path, and without an empty instance name.
func (g guardRow) Short() string {
	first, _, _ := strings.Cut(g.Name, " ")
	first, _, _ = strings.Cut(first, "[")
	if slash := strings.LastIndexByte(first, '/'); slash > 0 && strings.Contains(first[slash:], ".") {
		return strings.Replace(g.Name[slash+1:], ` "" `, " ", 1)
	}
	return g.Name
}

func (c *console) guards(_ context.Context, query url.Values) (any, error) {
	all := readings(c.app.Readings())
	var rows []guardRow
	for _, kind := range []guardRow{
		{Kind: "limit", metric: "limit.calls", refusal: "refused"},
		{Kind: "dedupe", metric: "dedupe.submissions", refusal: "refused"},
		{Kind: "auth", metric: "auth.denials"},
		{Kind: "scope", metric: "scope.denials"},
	} {
		for _, name := range all.names(kind.metric) {
			g := kind
			g.Name, g.Refused = name, all.value(g.metric, name, g.refusal)
			if g.refusal != "" {
				g.Admitted = new(all.value(g.metric, name, "admitted"))
			}
			if g.Kind == "dedupe" {
				g.Replayed = new(all.value(g.metric, name, "replayed"))
			}
			rows = append(rows, g)
		}
	}
	slices.SortStableFunc(rows, func(a, b guardRow) int { return cmp.Compare(b.Refused, a.Refused) })
	return listOf(query, rows, func(g guardRow) string { return g.Kind + " " + g.Name }, func(g guardRow) guardRow {
		g.Chart = c.history.chart("Refusals", perSecond, g.metric, g.Name, g.refusal)
		g.Chart.Lines[0].Name = "refused"
		return g
	})
}
