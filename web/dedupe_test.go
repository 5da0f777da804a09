package web_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/web"
	"github.com/weft/weft/wefttest"
)

const key = "Idempotency-Key"

func guarded(t *testing.T, c web.Config, h http.Handler) http.Handler {
	app := newApp(t, io.Discard)
	return must(web.New(app, c)).Wrap(login(must(web.Dedupe(app, web.DedupeConfig{}))(h)))
}

func TestFiftyDuplicatesRunOnce(t *testing.T) {
	h := guarded(t, web.Config{}, fine)
	var admitted, refused atomic.Int32
	var clients sync.WaitGroup
	for range 50 {
		clients.Go(func() { map[int]*atomic.Int32{200: &admitted, 409: &refused}[send(h, "POST /", "{}").status].Add(1) })
	}
	clients.Wait()
	equal(t, "admitted and refused", [...]int32{admitted.Load(), refused.Load()}, [...]int32{1, 49})
}

func TestWhatMakesADuplicate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := guarded(t, web.Config{}, fine)
		distinct := [][]string{
			{"POST /a", "1"}, {"POST /a", "2"}, {"PUT /a", "1"}, {"POST /b", "1"}, {"POST /a?x=1&y=2", "1"}, {"DELETE /a", ""},
			{"POST /a", "1", "User", "ann"}, {"POST /a", "1", "User", "bob"}, {"POST /a", "1", "Peer", "192.0.2.9:1"},
			{"POST /a", "1", "Cookie", "s=1"}, {"POST /a", "1", "Authorization", "Bearer x"}, {"POST /a", "1", "User-Agent", "curl"},
			{"POST /a", "3", "Content-Type", "application/octet-stream"}, {"POST /a", "4", "Content-Type", "application/octet-stream"},
		}
		for _, want := range []int{200, 409} {
			for _, c := range distinct {
				equal(t, fmt.Sprint(c), send(h, c[0], c[1], c[2:]...).status, want)
			}
			equal(t, "a safe method", send(h, "GET /a", "").status, 200)
		}
		equal(t, "the query in another order", send(h, "POST /a?y=2&x=1", "1").status, 409)
		equal(t, "a user from elsewhere", send(h, "POST /a", "1", "User", "ann", "Peer", "192.0.2.9:1", "User-Agent", "app").status, 409)
		time.Sleep(5*time.Second + time.Millisecond)
		equal(t, "after the window", send(h, "POST /a", "1").status, 200)
	})
}

func TestUploadsAreDuplicatesInSpiteOfTheBoundary(t *testing.T) {
	large := strings.Repeat("x", 1<<20)
	for _, parsedBefore := range []bool{false, true} {
		guard := must(web.Dedupe(newApp(t, io.Discard), web.DedupeConfig{}))(fine)
		h := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if parsedBefore {
				r.FormValue("csrf")
			}
			guard.ServeHTTP(w, r)
		})
		for _, want := range []int{200, 409} {
			for _, content := range []string{"a", "b", large + "a", large + "b"} {
				body, contentType := upload(content)
				equal(t, "upload", send(h, "POST /", body, "Content-Type", contentType).status, want)
			}
			for _, form := range []string{"a=1", "a=2"} {
				equal(t, form, send(h, "POST /", form, "Content-Type", "application/x-www-form-urlencoded").status, want)
			}
		}
	}
	body, contentType := upload(large)
	r := request("POST /", body, "Content-Type", contentType)
	r.ContentLength = -1
	equal(t, "past MaxUploadBytes", serve(guarded(t, web.Config{MaxUploadBytes: 1 << 19}, fine), r).status, 413)
}

func TestFailedAttemptIsRetriedAtOnce(t *testing.T) {
	for name, failing := range map[string]http.Handler{
		"error":  returning(0, weft.Invalid),
		"status": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }),
		"route":  http.NotFoundHandler(),
		"panic":  http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("broken") }),
	} {
		for _, headers := range [][]string{nil, {key, "k"}} {
			runs := 0
			h := guarded(t, web.Config{Renderer: web.RuoYi{}}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if runs++; runs == 1 {
					failing.ServeHTTP(w, r)
				}
			}))
			for range 3 {
				send(h, "POST /", "{}", headers...)
			}
			equal(t, fmt.Sprint(name, headers), runs, 2)
		}
	}
}

func TestSlowAttemptStillBlocksItsDuplicate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := guarded(t, web.Config{}, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { time.Sleep(time.Minute) }))
		go send(h, "POST /", "{}")
		time.Sleep(59 * time.Second)
		equal(t, "duplicate", send(h, "POST /", "{}").Msg, "this is still being processed")
		time.Sleep(2 * time.Second)
	})
}

func TestRetryAfterAHangUpGetsTheStoredResponse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var runs atomic.Int32
		c := web.Config{Limits: []web.LimitConfig{{Rule: limit.Rule{Name: "all", Count: 100, Per: time.Hour}}}}
		h := guarded(t, c, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(time.Second)
			equal(t, "the handler's context", r.Context().Err(), nil)
			w.Header().Set("Location", "/orders/1")
			w.Header()["Set-Cookie"] = []string{"a=1", "b=2"}
			web.Respond(w, r, http.StatusCreated, runs.Add(1))
		}))
		ctx, hangUp := context.WithCancel(t.Context())
		go serve(h, request("POST /", "1", key, `"k"`, "User", "ann", "X-Request-Id", "old").WithContext(ctx))
		synctest.Wait()
		hangUp()
		equal(t, "in progress", send(h, "POST /", "1", key, "k", "User", "ann").status, 409)
		time.Sleep(23 * time.Hour)

		got := send(h, "POST /", "1", key, "k", "User", "ann", "X-Request-Id", "new")
		equal(t, "replay", fmt.Sprint(got.status, got.body), `201{"code":201,"msg":"ok","data":1}`)
		for name, want := range map[string]string{
			"Location": "[/orders/1]", "Set-Cookie": "[a=1 b=2]", "X-Request-Id": "[new]", "Idempotent-Replayed": "[true]",
			"Content-Type": "[application/json; charset=utf-8]", "Ratelimit-Policy": `["100-per-3600s-3b1871dd";q=100;w=3600]`,
		} {
			equal(t, name, fmt.Sprint(got.header[name]), want)
		}
		equal(t, "another body", send(h, "POST /", "2", key, "k", "User", "ann").status, 422)
		equal(t, "another route", send(h, "POST /b", "1", key, "k", "User", "ann").status, 422)
		equal(t, "runs", runs.Load(), 1)
		send(h, "POST /", "1", key, "k", "User", "bob")
		send(h, "POST /", "1", key, "k2", "User", "ann")
		time.Sleep(time.Hour + time.Minute)
		send(h, "POST /", "1", key, "k", "User", "ann")
		equal(t, "runs for another user, another key, and after the retention", runs.Load(), 4)
	})
}

func TestHandlerDoesNotOutliveItsClientForever(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := guarded(t, web.Config{}, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
		ctx, hangUp := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, hangUp)
		began := time.Now()
		serve(h, request("POST /", "", key, "k").WithContext(ctx))
		equal(t, "ran for", time.Since(began), 5*time.Minute+time.Second)
	})
}

func TestResponsesAtTheEdgesOfReplay(t *testing.T) {
	for size, want := range map[int]int{0: 200, dedupe.MaxResultBytes - 100: 200, dedupe.MaxResultBytes + 1: 409} {
		body, runs := strings.Repeat("x", size), 0
		h := guarded(t, web.Config{}, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			runs++
			must(io.Copy(w, strings.NewReader(body)))
		}))
		equal(t, "the first is whole", send(h, "POST /", "", key, "k").body == body, true)
		got := send(h, "POST /", "", key, "k")
		equal(t, fmt.Sprint(size, " bytes"), fmt.Sprint(got.status, got.body == body, runs), fmt.Sprint(want, want == 200, 1))
	}
}

func TestBadIdempotencyKeys(t *testing.T) {
	h := guarded(t, web.Config{}, fine)
	for _, headers := range [][]string{{key, ""}, {key, `""`}, {key, "a", key, "b"}, {key, "键"}, {key, strings.Repeat("k", 256)}} {
		equal(t, fmt.Sprint(headers), send(h, "POST /", "", headers...).Field, key)
	}
}

func TestRequestIsNotItsOwnDuplicateUnderTwoGuards(t *testing.T) {
	app := newApp(t, io.Discard)
	h := must(web.Dedupe(app, web.DedupeConfig{}))(must(web.Dedupe(app, web.DedupeConfig{}))(fine))
	for _, c := range []struct {
		headers []string
		second  int
	}{{nil, 409}, {[]string{key, "k"}, 200}} {
		equal(t, "first", send(h, "POST /", "1", c.headers...).status, 200)
		equal(t, "second", send(h, "POST /", "1", c.headers...).status, c.second)
	}
}

func TestGuardsAreNamedByTheirSettings(t *testing.T) {
	app := wefttest.New(t, weft.WithMetrics())
	h := must(web.Dedupe(app, web.DedupeConfig{}))(must(web.Dedupe(app, web.DedupeConfig{Within: 5 * time.Second}))(fine))
	send(h, "POST /", "1")
	send(h, "POST /", "1", key, "k")
	var admitted []string
	for _, r := range app.Readings() {
		if r.Case == "admitted" {
			admitted = append(admitted, fmt.Sprint(r.Of, ": ", r.Value))
		}
	}
	equal(t, "counters", strings.Join(admitted, ", "), "web.Dedupe retention=24h0m0s: 1, web.Dedupe within=5s: 1")
}

func TestRoutesMountedUnderDifferentPrefixesAreNotDuplicates(t *testing.T) {
	once := must(web.Dedupe(newApp(t, io.Discard), web.DedupeConfig{}))
	mux := http.NewServeMux()
	for _, prefix := range []string{"/orders", "/refunds"} {
		mux.Handle(prefix+"/", http.StripPrefix(prefix, once(fine)))
	}
	for _, want := range []int{200, 409} {
		equal(t, "an order", send(mux, "POST /orders/1", "{}").status, want)
		equal(t, "a refund", send(mux, "POST /refunds/1", "{}").status, want)
	}
	equal(t, "a key", send(mux, "POST /orders/1", "{}", key, "k").status, 200)
	equal(t, "that key elsewhere", send(mux, "POST /refunds/1", "{}", key, "k").status, 422)
}
