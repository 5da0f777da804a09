package console_test

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/console"
	"github.com/weft/weft/wefttest"
)

var ann = weft.Caller{User: "ann", Tenant: "acme"}

func granting(grant console.Grant) console.Authorizer {
	return func(*http.Request) (console.Grant, error) { return grant, nil }
}

func TestATenantsOperatorGetsTheAuditPageAlone(t *testing.T) {
	app := newRig(t).app
	gone := fill(app)
	named := rigOn(t, app, console.Config{Authorize: granting(console.Grant{Access: console.Act, Operator: ann})})
	implied := rigOn(t, app, console.Config{Authorize: granting(console.Grant{Access: console.Act})})
	inner := implied.handler
	implied.handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		inner.ServeHTTP(w, r.WithContext(weft.WithCaller(r.Context(), ann)))
	})
	for _, r := range []rig{named, implied} {
		home := r.get("/")
		r.expect(home, 200, "<h1>Audit")
		r.expect(r.get("/audit.json"), 200, `"journal":null`)
		for _, page := range append([]string{"method", "cache", "job", "guard"}, sections...) {
			if page == "audit" {
				continue
			}
			r.expect(r.get("/"+page+"?name=users"), 403, "covers all tenants")
			r.expect(r.get("/"+page+".json?name=users"), 403, "covers all tenants")
			if strings.Contains(home.Body.String(), `href="`+page+`"`) {
				t.Errorf("the menu offers %s", page)
			}
		}
		r.expect(r.post("/jobs.json", "action=pause&name=a"), 403, "covers all tenants")
		refused := r.post("/caches", "action=clear&name=users")
		if r.expect(refused, 403, "covers all tenants"); strings.Contains(refused.Body.String(), "<table") {
			t.Error("the refusal shows the page")
		}
	}
	if keys, records := gone(), wefttest.Audited(t, app); keys != nil || len(records) != 4 {
		t.Errorf("four attempts have evicted %q, and left %d records", keys, len(records))
	}
}

func TestAnAuthorizerMayGiveATenantsOperatorAllPages(t *testing.T) {
	r := rigOn(t, newRig(t).app, console.Config{Authorize: granting(console.Grant{Access: console.Act, Operator: ann, AllPages: true})})
	gone := fill(r.app)
	r.expect(r.get("/"), 200, "<h1>Methods")
	if r.expect(r.post("/cache.json", "action=clear&name=users"), 200, "cleared"); len(gone()) != 2 {
		t.Error("the cache is not cleared")
	}
}

type brokenReader struct{ audit.Reader }

func (brokenReader) Find(context.Context, audit.Query) (audit.Page, error) {
	return audit.Page{}, errors.New("db7 is down")
}

func TestATenantsOperatorIsNotShownTheServicesFaults(t *testing.T) {
	app := newRig(t).app
	for operator, want := range map[*weft.Caller]string{&ann: "try again later", {User: "ops"}: "db7 is down"} {
		r := rigOn(t, app, console.Config{Authorize: granting(console.Grant{Access: console.View, Operator: *operator}), Audit: brokenReader{}})
		r.expect(r.get("/audit"), 500, want)
		r.expect(r.get("/audit.json"), 500, want)
	}
}

func TestBacklogIsGivenWhileTheRecordsCannotBeReadButNotToATenant(t *testing.T) {
	app := newRig(t, audit.Use(audit.Config{Dir: t.TempDir(), Sink: audit.LogSink(slog.New(slog.DiscardHandler))})).app
	for operator, want := range map[*weft.Caller]string{&ann: `"journal":null`, {User: "ops"}: `"journal":{"backlog":0`} {
		r := rigOn(t, app, console.Config{Authorize: granting(console.Grant{Access: console.View, Operator: *operator}), Audit: brokenReader{}})
		r.expect(r.get("/audit.json"), 500, want)
	}
}
