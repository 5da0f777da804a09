package console

import (
	"context"
	"net/url"
	"slices"
)

// A page is named by the path below the console's prefix. It links to the others
// relatively, so a proxy may serve them under any other.
type page struct {
	Name, Title string
	Section     string // the page that lists this one; empty for those in the menu
	Scope       scope
	perTenant   bool     // it shows an operator who has a tenant nothing of the others
	report      reporter // nil if no node has figures of its own
	// view may return data to show beside an error.
	view    func(*view, context.Context, url.Values) (any, error)
	actions []action
}

// A scope says which of a page's figures are those of nodes, and which are in a shared store.
type scope struct {
	Label string   `json:"-"`              // a format, for the nodes that are covered
	Node  string   `json:"node,omitempty"` // whose the other members are
	Fleet []string `json:"fleet"`          // the members of the JSON that are the fleet's
	coverage
}

func scopeOf(label string, fleet ...string) scope {
	return scope{Label: label, Fleet: append([]string{}, fleet...)}
}

// over returns the scope of a page that covers those nodes.
func (s scope) over(c coverage, self string) scope {
	if s.coverage, s.Node = c, c.Only(); s.Node == "" {
		s.Node, s.Fleet = self, []string{"*"}
	}
	return s
}

var (
	ofNodes = scopeOf("Figures: %s")
	ofFleet = scopeOf("The fleet", "*")
)

const ofJobs = "Running now and next run: %s · The rest: the fleet"

var pages = []page{
	{Name: "methods", Title: "Methods", Scope: ofNodes, report: (*monitor).methods, view: (*view).methods},
	{Name: "method", Title: "Method", Section: "methods", Scope: ofNodes, report: (*monitor).methods, view: (*view).method},
	{Name: "caches", Title: "Caches", Scope: ofNodes, report: metrics("cache."), view: (*view).caches, actions: cacheActions},
	{Name: "cache", Title: "Cache", Section: "caches", Scope: ofNodes, report: metrics("cache."), view: (*view).cache, actions: cacheActions},
	{Name: "guards", Title: "Guards", Scope: ofNodes, report: (*monitor).guards, view: (*view).guards},
	{Name: "guard", Title: "Guard", Section: "guards", Scope: ofNodes, report: (*monitor).guards, view: (*view).guard},
	{
		Name: "resilience", Title: "Resilience", Scope: ofNodes,
		report: metrics("breaker.", "bulkhead.", "retry.", "timeout.", "fallback.", "cache.stale"), view: (*view).resilience,
	},
	{Name: "executors", Title: "Executors", Scope: ofNodes, report: metrics("async."), view: (*view).executors},
	{Name: "queues", Title: "Queues", Scope: ofFleet, view: (*view).queues},
	{Name: "queue", Title: "Queue", Section: "queues", Scope: ofFleet, view: (*view).queue, actions: queueActions},
	{
		Name: "jobs", Title: "Schedules", Scope: scopeOf(ofJobs, "rows.lock", "rows.paused", "rows.runs", "rows.pauses"),
		report: (*monitor).jobs, view: (*view).jobs, actions: jobActions,
	},
	{
		Name: "job", Title: "Schedule", Section: "jobs", Scope: scopeOf(ofJobs, "lock", "paused", "runs", "pauses"),
		report: (*monitor).jobs, view: (*view).job, actions: jobActions,
	},
	{
		Name: "locks", Title: "Locks", Scope: scopeOf("Attempts: %s · Holders: the fleet", "rows.lock", "asked"),
		report: metrics("lock."), view: (*view).locks,
	},
	{
		Name: "audit", Title: "Audit", Scope: scopeOf("Journal: %s · Records: the fleet", "records", "next"),
		perTenant: true, report: (*monitor).journal, view: (*view).audit, actions: auditActions,
	},
	{Name: "record", Title: "Audit record", Section: "audit", Scope: ofFleet, perTenant: true, view: (*view).record},
	{Name: "datasources", Title: "Datasources", Scope: ofNodes, report: (*monitor).pools, view: (*view).datasources},
}

// pageNamed returns the zero page for a name that none has.
func pageNamed(name string) page {
	if i := slices.IndexFunc(pages, func(p page) bool { return p.Name == name }); i >= 0 {
		return pages[i]
	}
	return page{}
}
