package console

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/console/internal/incident"
)

// A guardRow is a limit, a dedupe guard, a permission check or a data scope. The
// last two count only their refusals.
type guardRow struct {
	Kind     string            `json:"kind"`
	Name     string            `json:"name"`
	Method   string            `json:"method,omitempty"` // the full name of the one that it belongs to
	Admitted *count            `json:"admitted,omitempty"`
	Replayed *count            `json:"replayed,omitempty"`
	Refused  count             `json:"refused"`
	Chart    chart             `json:"chart"`
	Frequent []incident.Caller `json:"frequent"`
	Recent   []incident.Call   `json:"recent,omitempty"` // not in the list

	Title, Package, Detail string `json:"-"` // the name, as people read it
	metric, refusal        string // the series of its refusals
}

var guardKinds = []guardRow{
	{Kind: "limit", metric: "limit.calls", refusal: "refused"},
	{Kind: "dedupe", metric: "dedupe.submissions", refusal: "refused"},
	{Kind: "auth", metric: "auth.denials"},
	{Kind: "scope", metric: "scope.denials"},
}

// The most refused callers that a guard shows in the list, and on its own page.
const listedCallers, shownCallers = 3, 10

func (m *monitor) guards(_ context.Context, name string) report {
	r := report{Figures: m.figures(name, "limit.", "dedupe.", "auth.", "scope.")}
	for _, refusals := range m.incidents.Refusals() {
		if name == "" {
			refusals.Recent = nil
		} else if refusals.Name != name {
			continue
		}
		r.Refusals = append(r.Refusals, refusals)
	}
	return r
}

func (v *view) guards(_ context.Context, query url.Values) (any, error) {
	return listOf(query, v.allGuards(), func(g guardRow) string {
		words := []string{g.Kind, g.Name}
		for _, c := range g.Frequent {
			addr, _ := c.Last.Addr.MarshalText() // never fails, and is empty for the zero Addr
			words = append(words, c.Last.User, c.Last.UserName, string(addr))
		}
		return strings.Join(words, " ")
	}, func(g guardRow) guardRow { return v.describeGuard(g, listedCallers) })
}

func (v *view) guard(_ context.Context, query url.Values) (any, error) {
	name, kind := query.Get("name"), typed(query, "kind")
	for _, g := range v.allGuards() {
		if g.Name == name && (kind == "" || isName(kind, g.Kind)) {
			return v.describeGuard(g, shownCallers), nil
		}
	}
	return nil, weft.Errorf(weft.NotFound, "there is no guard %q; choose one from the list", name)
}

// allGuards puts first those that have refused the most.
func (v *view) allGuards() (rows []guardRow) {
	for _, g := range guardKinds {
		for _, name := range v.Readings.Names(g.metric) {
			refusals := incident.Sum(incident.Guard{Kind: g.Kind, Name: name}, v.Refusals)
			g.Name, g.Refused, g.Frequent, g.Recent = name, v.value(g.metric, name, g.refusal), refusals.Frequent, refusals.Recent
			if g.refusal != "" {
				g.Admitted = new(v.value(g.metric, name, "admitted"))
			}
			if g.Kind == "dedupe" {
				g.Replayed = new(v.value(g.metric, name, "replayed"))
			}
			rows = append(rows, g)
		}
	}
	slices.SortStableFunc(rows, func(a, b guardRow) int { return cmp.Compare(b.Refused, a.Refused) })
	packages := map[string]string{}
	for _, m := range v.app.Methods() {
		packages[m.FullName()] = m.Package
	}
	for i := range rows {
		g := &rows[i]
		g.Title = g.Name
		if first, rest, _ := strings.Cut(g.Name, " "); packages[first] != "" {
			g.Method, g.Package, g.Detail = first, packages[first], rest
			g.Title = strings.TrimPrefix(first, g.Package+".")
		}
	}
	return rows
}

func (v *view) describeGuard(g guardRow, callers int) guardRow {
	g.Frequent = g.Frequent[:min(len(g.Frequent), callers)]
	g.Chart = v.chart("Refusals", perSecond, g.metric, g.Name, g.refusal)
	g.Chart.Lines[0].Name = "refused"
	return g
}
