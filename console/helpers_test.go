package console_test

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/console"
	"github.com/weft/weft/weftgen"
	"github.com/weft/weft/wefttest"
)

var sections = []string{"methods", "caches", "guards", "executors", "jobs", "locks", "audit", "datasources"}

// A rig is a console, and who is asking it.
type rig struct {
	t       testing.TB
	app     *weft.App
	handler http.Handler
	user    string
}

func newRig(t *testing.T, options ...weft.Option) rig {
	return rigOn(t, wefttest.New(t, append(options, weft.WithMetrics())...), console.Config{})
}

func rigOn(t testing.TB, app *weft.App, c console.Config) rig {
	if c.Authorize == nil {
		c.Authorize = must(console.BasicAuth(
			console.Account{Name: "ops", Password: "密码:ops"},
			console.Account{Name: "guest", Password: "密码:guest", ViewOnly: true}))
	}
	c.Prefix = cmp.Or(c.Prefix, "/")
	return rig{t, app, must(console.New(app, c)), "ops"}
}

func (r rig) as(user string) rig {
	r.user = user
	return r
}

// send makes a request with headers, given as names and values in turn.
func (r rig) send(method, path, form string, headers ...string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(method, path, strings.NewReader(form)), httptest.NewRecorder()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if r.user != "" {
		request.SetBasicAuth(r.user, "密码:"+r.user)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	r.handler.ServeHTTP(response, request)
	return response
}

func (r rig) get(path string) *httptest.ResponseRecorder { return r.send(http.MethodGet, path, "") }

func (r rig) post(path, form string, headers ...string) *httptest.ResponseRecorder {
	return r.send(http.MethodPost, path, form, headers...)
}

func (r rig) expect(response *httptest.ResponseRecorder, status int, text string) {
	r.t.Helper()
	body := response.Body.String()
	if _, main, ok := strings.Cut(body, "<main"); ok {
		body = main
	}
	if response.Code != status || !strings.Contains(body, text) {
		r.t.Errorf("got %d, want %d with %q, in:\n%s", response.Code, status, text, body)
	}
}

// read returns a page's JSON, having seen that the page renders too.
func read[T any](r rig, path string) (data T) {
	r.t.Helper()
	r.expect(r.get(strings.Replace(path, ".json", "", 1)), http.StatusOK, "</html>")
	response := r.get(path)
	if err := json.Unmarshal(response.Body.Bytes(), &data); err != nil || response.Code != http.StatusOK {
		r.t.Fatalf("%s: %d, %v: %s", path, response.Code, err, response.Body)
	}
	return data
}

type list[Row any] struct {
	Total, Matched, Page, Pages int
	Rows                        []Row
}

type service struct{}

const servicePath = "github.com/weft/weft/console_test.service."

// weave makes a method of a body, with the directives that apply adds.
func weave(app *weft.App, name string, body func() error, apply func(*weftgen.Weaver, *weft.Site)) func() error {
	w := weftgen.NewWeaver(new(service), app, weft.WithInstance("one"))
	m := weftgen.NewSite(w, name, weftgen.Wrap[struct{}, struct{}], func(context.Context, struct{}) (struct{}, error) { return struct{}{}, body() })
	if apply != nil {
		apply(w, m)
	}
	var chain weftgen.Chain[weft.Func[struct{}, struct{}]]
	chain.Bind(w)
	check(w.Finish())
	return func() error {
		_, err := chain.Func(name)(context.Background(), struct{}{})
		return err
	}
}

func succeed() error { return nil }

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
