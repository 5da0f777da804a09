package console

import (
	"context"
	"net/url"
)

// A page is named by the path below the console's prefix. It links to the others
// relatively, so a proxy may serve them under any other.
type page struct {
	Name, Title string
	Section     string // the page that lists this one; empty for those in the menu
	Scope       scope
	perTenant   bool // it shows an operator who has a tenant nothing of the others
	// view may return data to show beside an error.
	view    func(*console, context.Context, url.Values) (any, error)
	actions []action
}

// A scope says which of a page's figures are this node's, and which the fleet's.
type scope struct {
	Label string   `json:"-"`
	Node  string   `json:"node,omitempty"` // which node this is
	Fleet []string `json:"fleet"`          // the members of the JSON that are the fleet's
}

func scopeOf(label string, fleet ...string) scope {
	return scope{Label: label, Fleet: append([]string{}, fleet...)}
}

var thisNode = scopeOf("This node")

var pages = []page{
	{Name: "methods", Title: "Methods", Scope: thisNode, view: (*console).methods},
	{Name: "method", Title: "Method", Section: "methods", Scope: thisNode, view: (*console).method},
	{Name: "caches", Title: "Caches", Scope: thisNode, view: (*console).caches, actions: cacheActions},
	{Name: "cache", Title: "Cache", Section: "caches", Scope: thisNode, view: (*console).cache, actions: cacheActions},
	{Name: "guards", Title: "Guards", Scope: thisNode, view: (*console).guards},
	{Name: "resilience", Title: "Resilience", Scope: thisNode, view: (*console).resilience},
	{Name: "executors", Title: "Executors", Scope: thisNode, view: (*console).executors},
	{Name: "queues", Title: "Queues", Scope: scopeOf("The fleet", "*"), view: (*console).queues},
	{Name: "queue", Title: "Queue", Section: "queues", Scope: scopeOf("The fleet", "*"), view: (*console).queue, actions: queueActions},
	{
		Name: "jobs", Title: "Schedules", Scope: scopeOf("Next run: this node · The rest: the fleet", "rows.lock", "rows.paused", "rows.runs", "rows.pauses"),
		view: (*console).jobs, actions: jobActions,
	},
	{
		Name: "job", Title: "Schedule", Section: "jobs", Scope: scopeOf("Next run: this node · The rest: the fleet", "lock", "paused", "runs", "pauses"),
		view: (*console).job, actions: jobActions,
	},
	{
		Name: "locks", Title: "Locks", Scope: scopeOf("Attempts: this node · Holders: the fleet", "rows.lock", "asked"),
		view: (*console).locks,
	},
	{
		Name: "audit", Title: "Audit", Scope: scopeOf("Journal: this node · Records: the fleet", "records", "next"),
		perTenant: true, view: (*console).audit, actions: auditActions,
	},
	{Name: "record", Title: "Audit record", Section: "audit", Scope: scopeOf("The fleet", "*"), perTenant: true, view: (*console).record},
	{Name: "datasources", Title: "Datasources", Scope: thisNode, view: (*console).datasources},
}
