package web_test

import (
	"bytes"
	"encoding/json"
	"io"
	"log/slog"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/web"
	"github.com/weft/weft/wefttest"
)

const jsonType = "application/json"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func newApp(t *testing.T, log io.Writer) *weft.App {
	return wefttest.New(t, weft.WithLogger(slog.New(slog.NewTextHandler(log, nil))))
}

func stack(t *testing.T, c web.Config, h http.Handler) http.Handler {
	return must(web.New(newApp(t, io.Discard), c)).Wrap(login(h))
}

// login believes the header User.
func login(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user := r.Header.Get("User"); user != "" {
			r = r.WithContext(weft.WithCaller(r.Context(), weft.Caller{User: user}))
		}
		next.ServeHTTP(w, r)
	})
}

var fine = returning("fine", nil)

func returning[T any](result T, err error) http.Handler {
	return web.Handle(func(*http.Request) (T, error) { return result, err })
}

// request takes "METHOD /path", and headers in pairs. The header Peer is the remote address.
func request(line, body string, headers ...string) *http.Request {
	method, target, _ := strings.Cut(line, " ")
	r := httptest.NewRequest(method, target, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		r.Header.Add(headers[i], headers[i+1])
	}
	if body != "" && r.Header["Content-Type"] == nil {
		r.Header.Set("Content-Type", jsonType)
	}
	if peer := r.Header.Get("Peer"); peer != "" {
		r.RemoteAddr = peer
	}
	return r
}

type reply struct {
	status     int
	header     http.Header
	body       string
	Code       int
	Msg, Field string
	RequestID  string
}

func serve(h http.Handler, r *http.Request) reply {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	got := reply{status: w.Code, header: w.Header(), body: strings.TrimSuffix(w.Body.String(), "\n")}
	_ = json.Unmarshal(w.Body.Bytes(), &got) // not all are envelopes
	return got
}

func send(h http.Handler, line, body string, headers ...string) reply {
	return serve(h, request(line, body, headers...))
}

func listen(t *testing.T, h http.Handler) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL
}

// upload returns a form with a new boundary.
func upload(content string) (body, contentType string) {
	var buf bytes.Buffer
	form := multipart.NewWriter(&buf)
	_ = form.WriteField("title", "头像")
	_, _ = io.WriteString(must(form.CreateFormFile("file", "a.bin")), content)
	_ = form.Close()
	return buf.String(), form.FormDataContentType()
}
