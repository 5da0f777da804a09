package console

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
)

const (
	pageTimeout = 10 * time.Second
	maxInput    = 64 << 10 // bytes in a query, and in a form
)

// A page is named by the last segment of the path, and links to the others
// relatively. That is why the console need not know its prefix.
type page struct {
	Name, Title string
	Section     string // the page that lists this one; empty for those in the menu
	Scope       string // whether it shows this node or the fleet
	perTenant   bool   // it shows an operator who has a tenant nothing of the others
	// view may return data to show beside an error.
	view    func(*console, context.Context, url.Values) (any, error)
	actions []action
}

const thisNode = "This node"

var pages = []page{
	{Name: "methods", Title: "Methods", Scope: thisNode, view: (*console).methods},
	{Name: "method", Title: "Method", Section: "methods", Scope: thisNode, view: (*console).method},
	{Name: "caches", Title: "Caches", Scope: thisNode, view: (*console).caches, actions: cacheActions},
	{Name: "cache", Title: "Cache", Section: "caches", Scope: thisNode, view: (*console).cache, actions: cacheActions},
	{Name: "guards", Title: "Guards", Scope: thisNode, view: (*console).guards},
	{Name: "executors", Title: "Executors", Scope: thisNode, view: (*console).executors},
	{Name: "jobs", Title: "Jobs", Scope: "Runs: this node · Holders: the fleet", view: (*console).jobs, actions: jobActions},
	{Name: "job", Title: "Job", Section: "jobs", Scope: "Runs: this node · Holder: the fleet", view: (*console).job, actions: jobActions},
	{Name: "locks", Title: "Locks", Scope: "Attempts: this node · Holders: the fleet", view: (*console).locks},
	{Name: "audit", Title: "Audit", Scope: "Journal: this node · Records: the fleet", perTenant: true, view: (*console).audit},
	{Name: "record", Title: "Audit record", Section: "audit", Scope: "The fleet", perTenant: true, view: (*console).record},
	{Name: "datasources", Title: "Datasources", Scope: thisNode, view: (*console).datasources},
}

// A visit is one request that has been let in.
type visit struct {
	w      http.ResponseWriter
	r      *http.Request
	page   page
	query  url.Values
	json   bool
	mayAct bool
	// confined is true of an operator who is to learn nothing of other tenants.
	confined bool
}

func (v *visit) mayOpen(p page) bool { return p.perTenant || !v.confined }

// menu returns the sections that the operator may open. The first is the home page.
func (v *visit) menu() []page {
	return slices.DeleteFunc(slices.Clone(pages), func(p page) bool { return p.Section != "" || !v.mayOpen(p) })
}

var errConfined = weft.Errorf(weft.Forbidden, "this page covers all tenants, and you act for one; open the audit page")

func (c *console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	protect(w.Header())
	grant, ok := c.admit(w, r)
	if !ok {
		return
	}
	v := &visit{w: w, r: r.WithContext(grant.context(r))}
	v.confined = weft.CallerFrom(v.r.Context()).Tenant != "" && !grant.AllPages
	v.mayAct = grant.Access == Act && !v.confined
	segment := lastSegment(r)
	name, json := strings.CutSuffix(cmp.Or(segment, v.menu()[0].Name), ".json")
	v.json = json
	if i := slices.IndexFunc(pages, func(p page) bool { return p.Name == name }); i >= 0 {
		v.page = pages[i]
	}
	var err error
	if v.query, err = url.ParseQuery(r.URL.RawQuery); err != nil || len(r.URL.RawQuery) > maxInput {
		v.query = nil
		c.render(v, nil, weft.Errorf(weft.Invalid, "the query is malformed or too long; escape its values, and keep it under 64 KiB"))
		return
	}
	reading := r.Method == http.MethodGet || r.Method == http.MethodHead
	switch {
	case r.Method == http.MethodPost && v.page.actions != nil:
		c.act(v)
	case !reading:
		w.Header().Set("Allow", "GET, HEAD")
		if v.page.actions != nil {
			w.Header().Add("Allow", "POST")
		}
		refuse(w, http.StatusMethodNotAllowed)
	case segment == "audit.csv":
		c.export(v)
	case v.page.view != nil:
		c.show(v, nil)
	case json:
		c.render(v, nil, weft.Errorf(weft.NotFound, "there is no page %q; try %s.json", segment, v.menu()[0].Name))
	default: // the prefix, without its slash
		redirect(w, segment+"/")
	}
}

// admit answers a stranger, who learns nothing of the App.
func (c *console) admit(w http.ResponseWriter, r *http.Request) (Grant, bool) {
	grant, err := c.Authorize(r)
	switch {
	case err != nil:
		status := httpx.StatusOf(err)
		if status >= http.StatusInternalServerError {
			c.app.Logger().ErrorContext(r.Context(), "weft: the console's authoriser failed", "error", err)
		}
		refuse(w, status)
	case grant.Access == View || grant.Access == Act:
		return grant, true
	case grant.Challenge != "":
		w.Header().Set("WWW-Authenticate", grant.Challenge)
		refuse(w, http.StatusUnauthorized)
	default:
		refuse(w, http.StatusForbidden)
	}
	return Grant{}, false
}

// show renders the page, with the failure of an action if there was one.
func (c *console) show(v *visit, failure error) {
	if !v.mayOpen(v.page) {
		c.render(v, nil, errConfined)
		return
	}
	ctx, cancel := context.WithTimeout(v.r.Context(), pageTimeout)
	defer cancel()
	data, err := v.page.view(c, ctx, v.query)
	if p, ok := data.(auditPage); ok && v.confined {
		data = p.withoutJournal()
	}
	c.render(v, data, cmp.Or(failure, err))
}

// lastSegment goes by the path that the client sent, as its relative links do.
func lastSegment(r *http.Request) string {
	path, _, _ := strings.Cut(cmp.Or(r.RequestURI, r.URL.EscapedPath()), "?")
	return path[strings.LastIndexByte(path, '/')+1:]
}

// redirect leaves the target relative, which http.Redirect does not.
func redirect(w http.ResponseWriter, target string) {
	w.Header().Set("Location", "./"+target)
	w.WriteHeader(http.StatusSeeOther)
}

func refuse(w http.ResponseWriter, status int) { http.Error(w, http.StatusText(status), status) }
