package web_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft/web"
	"github.com/weft/weft/web/xss"
)

const mib = 1 << 20

func postOf(contentType string, body io.Reader, length int) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/", body)
	r.Header.Set("Content-Type", contentType)
	r.ContentLength = int64(length)
	return r
}

func answerTo(h http.Handler, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

// crowd sends bodies at once to a handler that takes a while. It returns how many were served, and how many at once.
func crowd(t *testing.T, wrap web.Middleware, n int, contentType, body string, takes time.Duration) (served, peak int) {
	var mu sync.Mutex
	inside := 0
	h := wrap(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		mu.Lock()
		inside++
		served, peak = served+1, max(peak, inside)
		mu.Unlock()
		time.Sleep(takes)
		mu.Lock()
		defer mu.Unlock()
		inside--
	}))
	var clients sync.WaitGroup
	for range n {
		clients.Go(func() {
			if w := answerTo(h, postOf(contentType, strings.NewReader(body), len(body))); w.Code != 200 && (w.Code != 503 || w.Header().Get("Retry-After") == "") {
				t.Errorf("got %d %s", w.Code, w.Body)
			}
		})
	}
	clients.Wait()
	return served, peak
}

func TestBodiesInMemoryAreBoundedInTotal(t *testing.T) {
	text := strings.Repeat("a", mib)
	for contentType, body := range map[string]string{
		"application/json": `"` + text + `"`, "text/plain": `"` + text + `"`, "application/x-www-form-urlencoded": "a=" + text,
	} {
		synctest.Test(t, func(t *testing.T) {
			edge := must(web.New(newApp(t, io.Discard), web.Config{MaxBufferedBytes: 8 * mib}))
			if served, peak := crowd(t, edge.Wrap, 20, contentType, body, time.Millisecond); served != 20 || peak > 9 {
				t.Errorf("%s: %d quick requests were served, %d at once", contentType, served, peak)
			}
			if served, _ := crowd(t, edge.Wrap, 20, contentType, body, time.Minute); served == 0 || served > 9 {
				t.Errorf("%s: %d slow requests were served", contentType, served)
			}
		})
	}
	synctest.Test(t, func(t *testing.T) {
		if served, _ := crowd(t, must(xss.New(xss.Config{})), 40, "application/json", `"`+text+`"`, time.Minute); served == 0 || served > 33 {
			t.Errorf("a filter alone has served %d", served)
		}
	})
}

// A stalling is a client that sends a part of its body, and stays until its reads are cut.
type stalling struct {
	*httptest.ResponseRecorder
	body *io.PipeWriter
}

func (s stalling) SetReadDeadline(time.Time) error { return s.body.CloseWithError(io.ErrNoProgress) }

func TestClientsThatStallHoldOnlyWhatTheyHaveSentAndNotForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := stack(t, web.Config{MaxBufferedBytes: 4 * mib}, fine)
		var stalled atomic.Int32
		stall := func(n, sent int) {
			for range n {
				body, client := io.Pipe()
				t.Cleanup(func() { client.Close() })
				stalled.Add(1)
				go func() {
					defer stalled.Add(-1)
					h.ServeHTTP(stalling{httptest.NewRecorder(), client}, postOf("application/json", body, 4*mib))
				}()
				_, _ = client.Write(make([]byte, sent))
			}
			synctest.Wait()
		}
		status := func(size int) int {
			return answerTo(h, postOf("application/json", strings.NewReader(strings.Repeat("1", size)), size)).Code
		}
		stall(1000, 100)
		equal(t, "beside idle clients", status(mib), 200)
		stall(2, 2*mib)
		equal(t, "a small body", status(10_000), 200)
		equal(t, "a large body", status(mib), 503)
		time.Sleep(5 * time.Second)
		equal(t, "a large body, later", status(mib), 200)
		equal(t, "clients left", stalled.Load(), 1000)
	})
}

// The forms are 10 MiB together, and lie in temporary files while their handlers run.
func TestFieldsThatHaveBeenJudgedAreGivenBack(t *testing.T) {
	body := "--X\r\nContent-Disposition: form-data; name=a\r\n\r\n" + strings.Repeat("a", 520<<10) + "\r\n--X--"
	synctest.Test(t, func(t *testing.T) {
		edge := must(web.New(newApp(t, io.Discard), web.Config{}))
		served, _ := crowd(t, edge.Wrap, 20, "multipart/form-data; boundary=X", body, 3*time.Second)
		equal(t, "served", served, 20)
	})
}
