package console

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
)

const (
	actionTimeout = 10 * time.Second
	pageTimeout   = 15 * time.Second // with the wait for other nodes
	maxInput      = 64 << 10         // bytes in a query, and in a form
	maxDepth      = 16               // of a mistyped path whose menu still leads back
)

// A visit is one request that has been let in.
type visit struct {
	w      http.ResponseWriter
	r      *http.Request
	page   page
	root   string // the way from the request's path to the console's prefix
	query  url.Values
	json   bool
	mayAct bool
	// confined is true of an operator who is to learn nothing of other tenants.
	confined bool
	covered  coverage
}

func (v *visit) mayOpen(p page) bool { return p.perTenant || !v.confined }

// menu returns the sections that the operator may open. The first is the home page.
func (v *visit) menu() []page {
	return slices.DeleteFunc(slices.Clone(pages), func(p page) bool { return p.Section != "" || !v.mayOpen(p) })
}

var errConfined = weft.Errorf(weft.Forbidden, "this covers all tenants, and you act for one; you may search and export its audit records")

func (c *console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	protect(w.Header())
	grant, ok := c.admit(w, r)
	if !ok {
		return
	}
	sent := httpx.SentURL(r).Path
	segment, below := strings.CutPrefix(sent, c.Prefix)
	switch {
	case sent+"/" == c.Prefix:
		redirect(w, url.PathEscape(path.Base(sent))+"/")
		return
	case !below:
		http.Error(w, fmt.Sprintf("the console's pages are below %s; open that, or set console.Config.Prefix to where it is mounted", c.Prefix), http.StatusNotFound)
		return
	}
	v := &visit{w: w, r: r.WithContext(grant.context(r)), root: strings.Repeat("../", min(strings.Count(segment, "/"), maxDepth))}
	v.confined = weft.CallerFrom(v.r.Context()).Tenant != "" && !grant.AllPages
	v.mayAct = grant.Access == Act && !v.confined
	name, json := strings.CutSuffix(cmp.Or(segment, v.menu()[0].Name), ".json")
	v.page, v.json = pageNamed(name), json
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
	case v.page.view == nil && segment != exportName:
		c.render(v, nil, weft.Errorf(weft.NotFound, "there is no page %.100q; try %s, or %[2]s.json", segment, v.menu()[0].Name))
	case !reading:
		w.Header().Set("Allow", "GET, HEAD")
		if v.page.actions != nil {
			w.Header().Add("Allow", "POST")
		}
		c.refuse(w, r, http.StatusMethodNotAllowed)
	case segment == exportName:
		c.export(v)
	default:
		c.show(v, nil)
	}
}

// show renders the page, with the failure of an action if there was one.
func (c *console) show(v *visit, failure error) {
	if !v.mayOpen(v.page) {
		c.render(v, nil, errConfined)
		return
	}
	ctx, cancel := context.WithTimeout(v.r.Context(), pageTimeout)
	defer cancel()
	shown := &view{console: c}
	var data any
	var err error
	if v.page.report != nil && !v.confined { // all tenants share the nodes
		shown.report, v.covered, err = c.gather(ctx, v.page, v.query)
	}
	if err == nil {
		data, err = v.page.view(shown, ctx, v.query)
	}
	c.render(v, data, cmp.Or(failure, err))
}

// redirect leaves the target relative, which http.Redirect does not.
func redirect(w http.ResponseWriter, target string) {
	w.Header().Set("Location", "./"+target)
	w.WriteHeader(http.StatusSeeOther)
}
