package xss_test

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/weft/weft/web/xss"
)

func TestFilesPassUntouched(t *testing.T) {
	for _, c := range [][2]string{
		{"image/png", "\x89PNG\"" + script},
		{"text/html", script},
		{"text/csv; charset=GBK", `"a","<script>"`},
		{"application/rtf", `{\rtf1 "<script>"}`},
		{"application/octet-stream", "[" + strings.Repeat(`"past the cap on bodies",`, 200_000) + "0]"},
	} {
		send(t, xss.Config{}, post(c[0], c[1])).wantBody(t, c[1])
		send(t, cleanAll, chunked(post(c[0], c[1]))).wantBody(t, c[1])
	}
}

// Were the filter to wait for more than was sent, the bubble would deadlock.
func TestStreamsAreNotStalled(t *testing.T) {
	for _, c := range []struct {
		contentType, line string
		serverFirst       bool
	}{
		{"application/x-ndjson", `{"a":"b"}` + "\n", true},
		{"application/grpc", "\x00\"\n", true},
		{"", `{"a":"b"}` + "\n", false},
		{"text/plain", "ping\n", false},
	} {
		synctest.Test(t, func(t *testing.T) {
			body, client := io.Pipe()
			r := httptest.NewRequest(http.MethodPost, "/", body)
			r.Header.Set("Content-Type", c.contentType)
			heard := make(chan string)
			go filtered(t, xss.Config{}, func(_ http.ResponseWriter, r *http.Request) {
				if c.serverFirst {
					heard <- "hello"
				}
				for lines := bufio.NewScanner(r.Body); lines.Scan(); {
					heard <- lines.Text() + "\n"
				}
			}).ServeHTTP(httptest.NewRecorder(), r)
			if c.serverFirst {
				<-heard
			}
			for range 3 {
				_, _ = io.WriteString(client, c.line)
				if got := <-heard; got != c.line {
					t.Errorf("got %q, want %q", got, c.line)
				}
			}
			client.Close()
		})
	}
}

func TestAStreamEndsBeforeItsActiveContent(t *testing.T) {
	body := strings.Repeat(`{"a":"ok"}`+"\n", 1000) + `{"b":"<script>"}`
	o := send(t, xss.Config{}, chunked(post("application/x-ndjson", body)))
	if !strings.HasPrefix(o.Msg, "b holds markup") || strings.Contains(o.body, "<") {
		t.Errorf("got %q after %d bytes", o.Msg, len(o.body))
	}
}
