package web_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/web"
	"github.com/weft/weft/wefttest"
)

func TestAuditRecordsRequests(t *testing.T) {
	const form = "application/x-www-form-urlencoded"
	large := `{"password":"hunter22","text":"` + strings.Repeat("x", 1<<20) + `"}`
	reply := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", jsonType)
		fmt.Fprint(w, `{"id":1,"token":"hunter33"}`)
	}
	for name, c := range map[string]struct {
		contentType, body string
		handler           http.HandlerFunc
		args, outcome     string
	}{
		"json":         {jsonType, `{"name":"Bo","Password":"hunter22"}`, reply, `{"name":"Bo","Password":"***"}`, `success {"id":1,"token":"***"}`},
		"large":        {jsonType, large, func(http.ResponseWriter, *http.Request) {}, `{"password":"***","text":"xxx`, "success "},
		"form":         {form, "name=Bo&pwd=hunter22", http.NotFound, `{"name":["Bo"],"pwd":"***"}`, "failure 404 Not Found"},
		"decoy":        {jsonType, `{"id":"reset","token":"reset"}`, http.NotFound, `{"id":"reset","token":"***"}`, "failure 404 Not Found"},
		"bad form":     {form, "token=(&id=5&x=%", http.NotFound, `{"id":["5"],"token":"***"}`, "failure 404 Not Found"},
		"json as form": {form, `{"pwd":"a&hunter22"}`, http.NotFound, `{"pwd":"***"}`, "failure 404 Not Found"},
		"utf-16":       {form, "p\x00w\x00d\x00=\x001\x00", http.NotFound, `"[unreadable]"`, "failure 404 Not Found"},
		"upload":       {"image/png", "hunter22", func(http.ResponseWriter, *http.Request) { panic("boom") }, `"[upload]"`, "failure panic: boom"},
		"copied": {jsonType, "1", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", jsonType)
			must(io.Copy(w, io.LimitReader(strings.NewReader(`{"id":1}`), 99)))
		}, "1", `success {"id":1}`},
		"error": {form, "pwd=hunter22", func(w http.ResponseWriter, r *http.Request) {
			web.Fail(w, r, errors.New("hunter22 is weak"))
		}, `{"pwd":"***"}`, "failure *** is weak"},
	} {
		t.Run(name, func(t *testing.T) {
			app, mux := newApp(t, io.Discard), http.NewServeMux()
			audited := must(web.Audit(app, audit.Operation{Title: "Reset", Action: audit.ActionUpdate}))
			mux.Handle("POST /reset/{token}", audited(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				equal(t, "the handler has the body", string(must(io.ReadAll(r.Body))) == c.body, true)
				c.handler(w, r)
			})))
			r := httptest.NewRequest("POST", "/reset/hunter44?a=1&api_key=hunter55", strings.NewReader(c.body))
			r.Header.Set("Content-Type", c.contentType)
			r.Header.Set("User", "7")
			must(web.New(app, web.Config{})).Wrap(login(mux)).ServeHTTP(httptest.NewRecorder(), r)

			records := wefttest.Audited(t, app)
			if len(records) != 1 {
				t.Fatal(records)
			}
			got := records[0]
			equal(t, "args", got.Args[:min(len(got.Args), len(c.args))], c.args)
			equal(t, "outcome", got.Status.String()+" "+got.Result+got.Error, c.outcome)
			equal(t, "request", strings.Join([]string{got.Title, got.Method, got.User, got.Addr.String(), got.HTTPMethod, got.Path}, "|"),
				"Reset|POST /reset/{token}|7|192.0.2.1|POST|/reset/***?a=1&api_key=***")
		})
	}
}

func TestAuditRecordsAMultipartFormsFields(t *testing.T) {
	part := func(disposition, content string) string {
		return "--b\r\nContent-Disposition: form-data; " + disposition + "\r\n\r\n" + content + "\r\n"
	}
	const fields = `"password":"***","title":["头像","b"]}`
	body := part(`name="file"; filename="a.bin"`, strings.Repeat("x", 1<<20)) + part("name=title", "头像") + part("name=title", "b") +
		part("name=password", "hunter22") + part("name=phone", "555-0100") +
		part("name=meta; filename=blob\r\nContent-Type: application/json", `{"id":1,"phone":"555-0100","token":"hunter33"}`) + "--b--\r\n"
	parsing := func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			equal(t, "parsing", r.ParseMultipartForm(4<<20), nil)
			next.ServeHTTP(w, r)
		})
	}
	app := newApp(t, io.Discard)
	h := must(web.Audit(app, audit.Operation{Omit: []string{"phone"}}))(web.Handle(func(r *http.Request) (string, error) {
		_, file, err := r.FormFile("file")
		equal(t, "the handler has the file", err == nil && file.Size == 1<<20, true)
		return r.FormValue("password"), nil
	}))
	for i, c := range []struct {
		h    http.Handler
		meta string
	}{
		{h, `{"id":1,"token":"***"}`},
		{must(web.New(app, web.Config{})).Wrap(h), `{"id":1,"token":"***"}`},
		{parsing(h), `"[upload blob]"`},
	} {
		send(c.h, "POST /", body, "Content-Type", "multipart/form-data; boundary=b")
		got := wefttest.Audited(t, app)[i]
		equal(t, "args", got.Args, `{"file":["[upload a.bin]"],"meta":[`+c.meta+`],`+fields)
		equal(t, "result", got.Result, `{"code":200,"msg":"ok","data":"***"}`)
	}
}

func TestAuditOmitsFieldsOfJSONThatIsMalformedOrLarge(t *testing.T) {
	for _, body := range []string{
		`{"phone":"555-0100","name":"Bo",}`,
		"// a comment\r\n{\"name\": \"Bo\", \"phone\": 5550100}",
		`{"phone":{"home":"555-0100"},"name":"Bo","text":"` + strings.Repeat("x", 1<<20) + `"}`,
	} {
		app := newApp(t, io.Discard)
		send(must(web.Audit(app, audit.Operation{Omit: []string{"phone"}}))(fine), "POST /", body)
		if args := wefttest.Audited(t, app)[0].Args; strings.Contains(args, "0100") || !strings.Contains(args, "Bo") && !strings.Contains(args, "invalid JSON") {
			t.Errorf("%.50q is recorded as %.100s", body, args)
		}
	}
}

func TestAuditLeavesAStreamWholeAndMasksItsStart(t *testing.T) {
	app, body := newApp(t, io.Discard), `{"password":"hunter22","text":"`+strings.Repeat("x", 5<<20)+`"}`
	send(must(web.Audit(app, audit.Operation{}))(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		equal(t, "the handler has the body", string(must(io.ReadAll(r.Body))) == body, true)
	})), "POST /", body)
	equal(t, "args", wefttest.Audited(t, app)[0].Args[:29], `{"password":"***","text":"xxx`)
}

func TestAuditRecordsAFormThatWasParsedBeforeIt(t *testing.T) {
	app := newApp(t, io.Discard)
	r := request("POST /", "name=Bo&pwd=hunter22", "Content-Type", "application/x-www-form-urlencoded")
	equal(t, "parsing", r.ParseForm(), nil)
	serve(must(web.Audit(app, audit.Operation{}))(fine), r)
	equal(t, "args", wefttest.Audited(t, app)[0].Args, `{"name":["Bo"],"pwd":"***"}`)
}

func TestACallWithinAnAuditedRouteOmitsThePathsSecrets(t *testing.T) {
	app, mux := newApp(t, io.Discard), http.NewServeMux()
	inner := must(audit.New(app, audit.Operation{}))
	mux.Handle("POST /reset/{token}", must(web.Audit(app, audit.Operation{}))(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		must(audit.Do(weft.Detach(r.Context()), inner, nil, func(context.Context) (int, error) { return 1, nil }))
	})))
	mux.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest("POST", "/reset/hunter44", nil))
	records := wefttest.Audited(t, app)
	equal(t, "records", len(records), 2)
	for _, r := range records {
		equal(t, "path", r.Path, "/reset/***")
	}
}

func TestAuditRefusesARequestThatItCannotRecord(t *testing.T) {
	app := newApp(t, io.Discard)
	h := must(web.Audit(app, audit.Operation{}))(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the handler has run") }))
	equal(t, "stop", app.Stop(t.Context()), nil)
	w := httptest.NewRecorder()
	h.ServeHTTP(w, httptest.NewRequest("POST", "/", nil).WithContext(weft.AsSystem(t.Context())))
	equal(t, "status", w.Code, http.StatusServiceUnavailable)
}

func TestACallWithinAPlainRouteOmitsThePathsSecrets(t *testing.T) {
	app, mux := newApp(t, io.Discard), http.NewServeMux()
	inner := must(audit.New(app, audit.Operation{}))
	mux.Handle("POST /reset/{token}", web.Handle(func(r *http.Request) (int, error) {
		return audit.Do(r.Context(), inner, nil, func(context.Context) (int, error) { return 1, nil })
	}))
	must(web.New(app, web.Config{})).Wrap(mux).ServeHTTP(httptest.NewRecorder(), httptest.NewRequest("POST", "/reset/hunter44", nil))
	equal(t, "path", wefttest.Audited(t, app)[0].Path, "/reset/***")
}

func TestAuditMasksALabelledValueInAMultipartForm(t *testing.T) {
	const part = "--b\r\nContent-Disposition: form-data; name="
	app := newApp(t, io.Discard)
	send(must(web.Audit(app, audit.Operation{}))(fine), "POST /", part+"key\r\n\r\nmail.password\r\n"+part+"value\r\n\r\nhunter22\r\n--b--\r\n",
		"Content-Type", "multipart/form-data; boundary=b")
	equal(t, "args", wefttest.Audited(t, app)[0].Args, `{"key":["mail.password"],"value":"***"}`)
}

func TestAuditMasksJSONThatItHasCutAsItDoesTheWhole(t *testing.T) {
	const row, masked = `{"configKey":"initPassword","configValue":"hunter22"},`, `[{"configKey":"initPassword","configValue":"***"},`
	app, body := newApp(t, io.Discard), "["+strings.Repeat(row, 2000)+"{}]"
	r := request("POST /", body, "Content-Type", "application/json")
	r.ContentLength = -1
	serve(must(web.Audit(app, audit.Operation{}))(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		must(io.Copy(w, r.Body))
	})), r)
	got := wefttest.Audited(t, app)[0]
	equal(t, "args", got.Args[:len(masked)], masked)
	equal(t, "result", got.Result[:len(masked)], masked)
}

func TestABodyThatDoesNotParseLeaksNothing(t *testing.T) {
	const valid = `{"user":"ann","password":"hunter22","items":[{"value":"hunter22","name":"apiKey"}]}`
	app := newApp(t, io.Discard)
	h := must(web.Audit(app, audit.Operation{}))(fine)
	for i := 1; i < len(valid); i++ {
		for _, body := range []string{valid[:i], valid[:i] + valid[i+1:]} {
			if !json.Valid([]byte(body)) {
				send(h, "POST /", body)
				send(h, "POST /", body, "Content-Type", "application/x-www-form-urlencoded")
			}
		}
	}
	for _, r := range wefttest.Audited(t, app) {
		if !strings.Contains(r.Args, "bytes of invalid JSON") {
			t.Fatal(r.Args)
		}
	}
}
