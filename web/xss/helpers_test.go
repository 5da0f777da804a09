package xss_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/web/xss"
)

const (
	typeJSON      = "application/json"
	typeForm      = "application/x-www-form-urlencoded"
	typeMultipart = "multipart/form-data; boundary=XX"

	script = "<script>alert(1)</script>"
)

var cleanAll = xss.Config{Clean: []string{"/**"}}

// An outcome is what the client was told, and what the handler saw.
type outcome struct {
	status      int
	Msg, Field  string
	reached     bool
	query, body string
}

func post(contentType, body string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
	r.Header.Set("Content-Length", strconv.Itoa(len(body)))
	if contentType != "" {
		r.Header.Set("Content-Type", contentType)
	}
	return r
}

func get(target string) *http.Request { return httptest.NewRequest(http.MethodGet, target, nil) }

func chunked(r *http.Request) *http.Request {
	r.ContentLength = -1
	r.Header.Del("Content-Length")
	return r
}

func filtered(t testing.TB, c xss.Config, handler http.HandlerFunc) http.Handler {
	t.Helper()
	filter, err := xss.New(c)
	if err != nil {
		t.Fatal(err)
	}
	return filter(handler)
}

func send(t testing.TB, c xss.Config, r *http.Request) (o outcome) {
	t.Helper()
	w := httptest.NewRecorder()
	filtered(t, c, func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		o.reached, o.query, o.body = true, r.URL.RawQuery, string(body)
		if err != nil {
			w.WriteHeader(http.StatusTeapot)
			o.Msg = err.Error()
		} else if header := r.Header.Get("Content-Length"); r.ContentLength > 0 &&
			(r.ContentLength != int64(len(body)) || header != strconv.Itoa(len(body))) {
			t.Errorf("%d bytes are announced as %d and %q", len(body), r.ContentLength, header)
		}
	}).ServeHTTP(w, r)
	if o.status = w.Code; !o.reached {
		if err := json.Unmarshal(w.Body.Bytes(), &o); err != nil {
			t.Fatal(err)
		}
	}
	return o
}

func (o outcome) wantBody(t testing.TB, body string) {
	t.Helper()
	if o.status != http.StatusOK || o.body != body {
		t.Errorf("got %d %s with body %.300q, want %.300q", o.status, o.Msg, o.body, body)
	}
}

func (o outcome) wantRefused(t testing.TB, status int, field string) {
	t.Helper()
	if o.reached || o.status != status || o.Field != field || !strings.Contains(o.Msg, field) {
		t.Errorf("got %.300v, want %d for %q", o, status, field)
	}
}

// part takes what follows "form-data; " in the header.
func part(header, content string) string {
	return "--XX\r\nContent-Disposition: form-data; " + header + "\r\n\r\n" + content + "\r\n"
}

const lastPart = "--XX--\r\n"
