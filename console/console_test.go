package console_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/console"
)

func TestSetUpSaysWhatIsMissing(t *testing.T) {
	login := must(console.BasicAuth(console.Account{Name: "a", Password: "b"}))
	failure := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"Authorize is nil":    failure(console.New(must(weft.New("a", weft.WithMetrics())), console.Config{})),
		"weft.WithMetrics()":  failure(console.New(must(weft.New("a")), console.Config{Authorize: login})),
		"is not a path":       failure(console.New(must(weft.New("a", weft.WithMetrics())), console.Config{Authorize: login, Prefix: "weft"})),
		"no accounts":         failure(console.BasicAuth()),
		"has no password":     failure(console.BasicAuth(console.Account{Name: "a"})),
		"without a colon":     failure(console.BasicAuth(console.Account{Name: "a:b", Password: "c"})),
		"give each its own n": failure(console.BasicAuth(console.Account{Name: "a", Password: "b"}, console.Account{Name: "a", Password: "c"})),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestStrangersGetTheChallengeAndNothingElse(t *testing.T) {
	r := newRig(t)
	for _, user := range []string{"", "nobody", "OPS"} {
		for _, path := range []string{"/", "/methods.json", "/audit.csv", "/unknown", "/?%zz"} {
			for _, response := range []*httptest.ResponseRecorder{r.as(user).get(path), r.as(user).post(path, "action=clear")} {
				if response.Code != 401 || !strings.HasPrefix(response.Body.String(), "Unauthorized. You are not logged in") || !strings.HasPrefix(response.Header().Get("WWW-Authenticate"), "Basic ") {
					t.Errorf("%q at %s: %d %q %v", user, path, response.Code, response.Body, response.Header())
				}
			}
		}
	}
	other := httptest.NewRequest(http.MethodGet, "/", nil)
	other.SetBasicAuth("ops", "密码:guest")
	r.expect(r.send(http.MethodGet, "/", "", "Authorization", other.Header.Get("Authorization")), 401, "")
}

func TestAnAuthorizerRefusesUnlessItGrants(t *testing.T) {
	for _, c := range []struct {
		grant console.Grant
		err   error
		want  int
	}{
		{console.Grant{}, nil, 403},
		{console.Grant{Access: 7}, nil, 403},
		{console.Grant{Access: console.Act}, errors.New("secret"), 500},
		{console.Grant{}, weft.Errorf(weft.Unauthenticated, "secret"), 401},
		{console.Grant{}, weft.Errorf(weft.Timeout, "secret"), 504},
		{console.Grant{Access: console.View}, nil, 200},
	} {
		r := rigOn(t, newRig(t).app, console.Config{Authorize: func(*http.Request) (console.Grant, error) { return c.grant, c.err }})
		if response := r.get("/"); response.Code != c.want || strings.Contains(response.Body.String(), "secret") ||
			(response.Header().Get("WWW-Authenticate") != "") != (c.want == 401) {
			t.Errorf("%+v: %d %q %v", c, response.Code, response.Body, response.Header())
		}
	}
}

func TestEveryResponseIsProtected(t *testing.T) {
	r := newRig(t)
	for _, response := range []*httptest.ResponseRecorder{r.get("/"), r.get("/jobs.json"), r.get("/job"), r.get("/weft"), r.as("").get("/"), r.post("/audit", "")} {
		h := response.Header()
		policy := h.Get("Content-Security-Policy")
		if !strings.HasPrefix(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") ||
			h.Get("Cache-Control") != "no-store" || h.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("a %d has the headers %v", response.Code, h)
		}
	}
}

func TestItWorksUnderAnyPrefix(t *testing.T) {
	app := newRig(t).app
	for _, prefix := range []string{"", "/weft", "/a/audit/v1.2", "/a/jobs", "/监控"} {
		r, base := rigOn(t, app, console.Config{Prefix: prefix}), (&url.URL{Path: prefix}).EscapedPath()
		for _, r.handler = range []http.Handler{r.handler, http.StripPrefix(prefix, r.handler), http.StripPrefix(prefix+"/", r.handler)} {
			r.expect(r.get(base+"/"), 200, "<h1>Methods")
			r.expect(r.get(base+"/jobs?q=a/b"), 200, "<h1>Schedules")
			r.expect(r.get(base+"/jobs.json"), 200, `"rows":[]`)
			for _, mistyped := range []string{"/cachez", "/cachez/", "/jobs/", "/a/jobs", "/a/audit.csv", "/cachez.json"} {
				r.expect(r.get(base+mistyped), 404, "there is no page")
			}
		}
	}
	r := rigOn(t, app, console.Config{Prefix: "/a/weft/"})
	if to := r.get("/a/weft").Header().Get("Location"); to != "./weft/" {
		t.Errorf("the bare prefix leads to %q", to)
	}
	if page := r.get("/a/weft/x/y/z").Body.String(); !strings.Contains(page, `href="../../jobs"`) {
		t.Errorf("the menu of a mistyped page does not lead back:\n%s", page)
	}
	r.expect(r.get("/elsewhere/"), 404, "Config.Prefix")
}

func TestJSONSaysWhoseFiguresItHas(t *testing.T) {
	type page struct {
		Scope struct {
			Node  string
			Fleet []string
		}
	}
	r := newRig(t)
	for name, fleet := range map[string]string{"methods": "", "jobs": "rows.lock rows.paused rows.runs rows.pauses", "locks": "rows.lock asked", "audit": "records next"} {
		if got := read[page](r, "/"+name+".json").Scope; strings.Join(got.Fleet, " ") != fleet || !strings.Contains(got.Node, "(pid ") {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	r = rigOn(t, r.app, console.Config{Authorize: granting(console.Grant{Access: console.View, Operator: ann})})
	if node := read[page](r, "/audit.json").Scope.Node; node != "" {
		t.Errorf("a tenant's operator is told of the node %q", node)
	}
}

func TestPagesSayHowToUseWhatIsNotInUse(t *testing.T) {
	r := rigOn(t, must(weft.New("bare", weft.WithMetrics())), console.Config{})
	advice := []string{"go generate", "//weft:cache", "//weft:limit", "//weft:async", "//weft:schedule", "//weft:lock", "audit.Use", "datasource.New"}
	for i, page := range sections {
		r.expect(r.get("/"+page), 200, advice[i])
		r.expect(r.get("/"+page+".json"), 200, "[]")
	}
	r.expect(r.get("/locks?name=a"), 200, "no store for locks")
	r.expect(newRig(t).get("/audit"), 200, "Config.Audit")
}

func TestBadRequestsAreExplained(t *testing.T) {
	r := newRig(t)
	for path, want := range map[string]struct {
		status int
		text   string
	}{
		"/methods?page=x":     {400, "give a number from 1"},
		"/methods?page=-1":    {400, "give a number from 1"},
		"/methods?sort=size":  {400, "calls, errors, p99, name"},
		"/methods?q=%zz":      {400, "malformed"},
		"/unknown?q=%zz":      {400, "malformed"},
		"/method?name=a":      {404, "there is no method"},
		"/cache.json?name=a":  {404, `"code":"not_found"`},
		"/job?name=a":         {404, "there is no job"},
		"/unknown.json":       {404, "methods.json"},
		"/audit.csv":          {404, "Config.Audit"},
		"/?q=" + longText(65): {400, "too long"},
	} {
		r.expect(r.get(path), want.status, want.text)
	}
	r.expect(r.post("/jobs", "action=stop"), 400, "run, pause, resume")
	r.expect(r.post("/jobs?action=run", ""), 400, "no action")
	r.expect(r.post("/jobs", "action=run&name=a"), 404, "there is no job")
	r.expect(r.post("/jobs", "action=run&name="+longText(65)), 400, "under 64 KiB")
	r.expect(r.post("/methods", ""), 405, "")
	r.expect(r.send(http.MethodDelete, "/jobs", ""), 405, "")
}

func longText(kib int) string { return strings.Repeat("a", kib<<10) }

func TestReadinessFollowsTheLifeCycle(t *testing.T) {
	app := must(weft.New("a"))
	r := rig{t: t, handler: console.Ready(app)}
	r.expect(r.get("/"), 503, "not ready")
	check(app.Start(t.Context()))
	r.expect(r.get("/"), 200, "ready")
	check(app.Stop(t.Context()))
	r.expect(r.get("/"), 503, "not ready")
}
