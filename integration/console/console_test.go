package console

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/auth"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/console"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/schedule"
)

// markup would add an element with the id "planted", wherever it were not escaped.
const markup = `"'></pre></code><img id=planted src=x>中文&amp;`

func TestInABrowser(t *testing.T) {
	b := newBrowser(t)
	var bodies atomic.Int64
	w := newWorld(t, func(time.Duration) error { bodies.Add(1); return nil }) // no job is due within the hour, so only the test runs a body
	mux := http.NewServeMux()
	mux.Handle(prefix, w.console)
	server := httptest.NewServer(mux)
	defer server.Close()
	open := func(t *testing.T, page string) int {
		t.Helper()
		return b.load(t, chromedp.Navigate(server.URL+prefix+page))
	}

	long := markup + strings.Repeat("w", 150)
	ctx := weft.WithCaller(t.Context(), weft.Caller{
		User: long, Name: long, Department: long, Perms: []string{auth.AllPerms},
		Request: &weft.Request{Method: "POST", Path: "/" + long, UserAgent: long},
	})
	fail := func(context.Context) (string, error) { return "", errors.New(long) }
	_, _ = audit.Do(ctx, must(audit.New(w.app, audit.Operation{Title: long})), map[string]string{"note": long}, fail)
	check(t, w.trail.Flush(ctx))
	marked := must(w.records.Find(ctx, audit.Query{})).Records[0].ID
	must(w.orders.Place(ctx, 7, "中文"))
	must(cache.New[int, int](w.app, cache.Config{Name: long, TTL: time.Hour}))
	jobs := must(schedule.Of(w.app))
	check(t, jobs.Add(schedule.Job{Name: long, Timings: []schedule.Timing{{Initial: time.Hour}}, Run: func(context.Context) error { return errors.New(long) }}))
	must(jobs.RunNow(ctx, long))
	_, _ = must(limit.New(w.app, limit.Rule{Name: long, Count: 1, Per: time.Hour})).Take(ctx, "", limit.Charge{Cost: 2, Count: 1})
	withMarkup := []string{
		"guards", "guard?name=" + url.QueryEscape(long),
		"audit", "record?id=" + marked.String(), "caches", "jobs", "cache?name=" + url.QueryEscape(long), "job?name=" + url.QueryEscape(long),
		"locks?name=" + url.QueryEscape(markup),
	}

	// The browser answers the challenge, and then remembers the login.
	b.load(t, chromedp.Navigate(strings.Replace(server.URL, "//", "//ops:open-sesame@", 1)+"/ops/weft/"))

	t.Run("the menu leads to every section", func(t *testing.T) {
		b.load(t, chromedp.Navigate(server.URL+"/ops/weft"))
		for _, title := range []string{"Caches", "Guards", "Resilience", "Executors", "Queues", "Schedules", "Locks", "Audit", "Datasources", "Methods"} {
			page := strings.Replace(strings.ToLower(title), "schedules", "jobs", 1)
			status := b.load(t, chromedp.Click(chromedp.CSS("nav a[href="+page+"]")))
			if status != http.StatusOK || b.text(t, "h1") != title || b.text(t, "[aria-current]") != title {
				t.Errorf("%s: status %d, with %q", title, status, b.text(t, "main"))
			}
		}
		b.load(t, chromedp.Click(chromedp.CSS(`tbody a[href$="Orders.Place"]`)))
		chain := eval[[]string](t, b, `[...document.querySelectorAll(".layer b")].map(b => b.innerText)`)
		if want := []string{"audit", "auth", "limit", "dedupe", "lock", "tx", "The method's body"}; !slices.Equal(chain, want) {
			t.Errorf("the chain is %q, want %q", chain, want)
		}
	})

	t.Run("a chain has each directive once, and says where it runs", func(t *testing.T) {
		open(t, "methods?q=Users.Sees")
		if chain := eval[[]string](t, b, `[...document.querySelectorAll(".chain li")].map(li => li.innerText)`); !slices.Equal(chain, []string{"scope"}) {
			t.Errorf("the chain is %q", chain)
		}
		open(t, "method?name="+shop+"Users.Rename")
		if text := b.text(t, ".layer"); !strings.Contains(text, "stage tx") || regexp.MustCompile(`[a-z][-+]\d`).MatchString(text) {
			t.Errorf("the layers are %q", text)
		}
	})

	t.Run("a long name leaves the audit table in shape", func(t *testing.T) {
		open(t, "audit?q=planted")
		size := eval[[]float64](t, b, `(r => [r.width, r.height])(document.querySelector("tbody th").getBoundingClientRect())`)
		if size[0] < 300 || size[1] > 120 {
			t.Errorf("the title's cell is %v px", size)
		}
	})

	t.Run("a key is evicted by keyboard", func(t *testing.T) {
		must(w.users.Get(ctx, 42))
		must(w.users.Get(ctx, 43))
		before := bodies.Load()
		open(t, "caches?q=users")
		b.tabTo(t, `tbody a`)
		b.load(t, chromedp.KeyEvent(kb.Enter))
		b.tabTo(t, "#key")
		b.load(t, chromedp.KeyEvent("42"+kb.Enter))
		if notice := b.text(t, "[role=status]"); !strings.Contains(notice, "evicted") {
			t.Fatalf("the page says %q", b.text(t, "main"))
		}
		must(w.users.Get(ctx, 42))
		must(w.users.Get(ctx, 43))
		if loads := bodies.Load() - before; loads != 1 {
			t.Errorf("%d keys were loaded again, want 1", loads)
		}
		check(t, w.trail.Flush(ctx))
		open(t, "audit")
		b.load(t, chromedp.SendKeys(chromedp.CSS("[name=user_name]"), "ops"+kb.Enter))
		if rows := b.text(t, "tbody"); !strings.Contains(rows, "Evict a cached key") || strings.Contains(rows, "Place order") {
			t.Errorf("the operator's records are %q", rows)
		}
	})

	t.Run("a job is run by keyboard, and its lock's holder shows", func(t *testing.T) {
		open(t, "jobs?q=settle")
		before := b.text(t, "tbody")
		b.tabTo(t, "[value=run]")
		b.load(t, chromedp.KeyEvent(" "))
		eventually(t, "the run has ended", func() bool {
			open(t, "jobs?q=settle")
			return strings.Contains(b.text(t, "tbody"), "succeeded")
		})
		if after := b.text(t, "tbody"); !strings.Contains(before, "free") || !strings.Contains(after, "held") {
			t.Errorf("the row was %q, and is %q", before, after)
		}
	})

	t.Run("markup stays text, and nothing scrolls sideways", func(t *testing.T) {
		refused := []string{"record?id=" + url.QueryEscape(long), "methods?q=" + url.QueryEscape(long) + "&sort=" + url.QueryEscape(long)}
		for _, page := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(everyPage(marked), withMarkup, refused)))) {
			if status := open(t, page); (status == http.StatusOK) == slices.Contains(refused, page) {
				t.Errorf("%s: status %d", page, status)
			}
			if eval[bool](t, b, `!!document.querySelector("#planted, img, script")`) {
				t.Errorf("%s: markup has become an element", page)
			}
			if slices.Contains(withMarkup, page) && !strings.Contains(b.text(t, "main"), markup) {
				t.Errorf("%s: the text is not shown as it is", page)
			}
			for _, width := range []int64{1020, 375} {
				check(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(width, 700)))
				if over := eval[int](t, b, `document.documentElement.scrollWidth - document.documentElement.clientWidth`); over > 0 {
					t.Errorf("%s: %d px too wide for %d", page, over, width)
				}
			}
		}
	})

	t.Run("every page is offered in Chinese", func(t *testing.T) {
		b.speak(t, "zh-CN,zh,en")
		defer b.speak(t, "en-US")
		for _, page := range everyPage(marked) {
			open(t, page)
			if got := eval[string](t, b, `document.documentElement.lang + " " + document.querySelector("h1").innerText`); !regexp.MustCompile(`^zh-Hans \p{Han}+$`).MatchString(got) {
				t.Errorf("%s: the language and the heading are %q", page, got)
			}
			if over := eval[int](t, b, `document.documentElement.scrollWidth - document.documentElement.clientWidth`); over > 0 {
				t.Errorf("%s: %d px too wide", page, over)
			}
		}
		open(t, "audit?from=昨天")
		b.expect(t, "[role=alert]", "不是有效的时间")
	})

	t.Run("the policy admits the pages and nothing else", func(t *testing.T) {
		requested, complaints := b.seen()
		if len(complaints) > 0 || len(requested) == 0 {
			t.Errorf("after %d requests the browser complains: %q", len(requested), complaints)
		}
		for _, address := range requested {
			if u := must(url.Parse(address)); u.Scheme != "data" && (u.Host != server.Listener.Addr().String() || !strings.HasPrefix(u.Path, "/ops/weft")) {
				t.Errorf("a page asked for %s", address)
			}
		}
		if display := eval[string](t, b, `getComputedStyle(document.querySelector("header")).display`); display != "flex" {
			t.Errorf("the stylesheet is not in force: the header is %q", display)
		}
		ran := eval[bool](t, b, `document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = true"})), !!window.ran`)
		open(t, "") // by when the complaint has arrived
		if _, complaints := b.seen(); ran || len(complaints) == 0 {
			t.Errorf("a script in the page ran: %v, with the complaints %q", ran, complaints)
		}
	})
}

func TestADatabaseThatIsDownShowsAndFailsReadiness(t *testing.T) {
	w := newWorld(t, nil)
	check(t, w.primary.Close())
	request, page, probe := httptest.NewRequest(http.MethodGet, prefix+"datasources.json", nil), httptest.NewRecorder(), httptest.NewRecorder()
	request.SetBasicAuth("ops", "open-sesame")
	w.console.ServeHTTP(page, request)
	if body := page.Body.String(); !strings.Contains(body, `"name":"main","default":true,"error":`) || strings.Count(body, `"error"`) != 1 {
		t.Errorf("want only main to be down, got %s", body)
	}
	console.Ready(w.app).ServeHTTP(probe, request)
	if probe.Code != http.StatusServiceUnavailable || probe.Body.String() != "not ready\n" {
		t.Errorf("the probe says %d %q", probe.Code, probe.Body)
	}
}
