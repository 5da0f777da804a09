package console

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/auth"
	"github.com/weft/weft/console"
	"github.com/weft/weft/schedule"
	"github.com/weft/weft/web"
)

func TestAnOperatorsQuestions(t *testing.T) {
	b := newBrowser(t)
	var failing atomic.Bool
	var bodies atomic.Int64
	w := newWorld(t, func(time.Duration) error {
		if bodies.Add(1); failing.Load() {
			return errors.New("the disk is full")
		}
		return nil
	})
	admin := weft.WithCaller(t.Context(), weft.Caller{User: "1", Name: "admin", Perms: []string{auth.AllPerms}, RequestID: "req-admin"})

	t.Run("who is being refused, and what fails", func(t *testing.T) {
		mux := http.NewServeMux()
		mux.Handle("POST /login/{token}", web.Handle(func(r *http.Request) (bool, error) { return true, w.users.Login(r.Context()) }))
		service := must(web.New(w.app, web.Config{})).Wrap(mux)
		for i := range 15 {
			request := httptest.NewRequest(http.MethodPost, "/login/sesame", nil)
			request.RemoteAddr = map[bool]string{true: "192.0.2.7:1", false: "198.51.100.9:1"}[i < 3]
			request.Header.Set("X-Request-Id", fmt.Sprint("req-", i))
			service.ServeHTTP(httptest.NewRecorder(), request)
		}
		open := b.visit(t, w.console)
		open("guards")
		b.expect(t, "tbody tr", "Users.Login", "count=10", "198.51.100.9 ×2")
		b.click(t, "tbody a")
		b.expect(t, "#frequent tbody", "198.51.100.9", "POST /login/{token}", "req-14")
		b.expect(t, "#recent tbody", "req-13", "req-14")
		if text := b.text(t, "main"); strings.Contains(text, "192.0.2.7") || strings.Contains(text, "sesame") {
			t.Errorf("the page has an admitted caller, or a token: %s", text)
		}

		_ = w.users.Rename(weft.WithCaller(t.Context(), weft.Caller{User: "9", Name: "guest", Addr: netip.MustParseAddr("192.0.2.9")}), 7, "x")
		_, _ = w.users.Sees(t.Context(), 10)
		failing.Store(true)
		_ = w.users.Rename(admin, 7, "x")
		failing.Store(false)
		open("guard?kind=auth&name=" + shop + "Users.Rename")
		b.expect(t, "#frequent tbody", "guest", "192.0.2.9")
		b.click(t, "h2 a")
		b.expect(t, "#recent tbody tr", "admin", "req-admin", "the disk is full")
		open("guard?kind=scope&name=" + shop + "Users.Sees")
		b.expect(t, "#recent tbody", "unauthenticated")
	})

	t.Run("who gave this user the name", func(t *testing.T) {
		check(t, w.users.Rename(admin, 4711, "Élodie 王"))
		for i := range 120 {
			check(t, w.users.Rename(admin, int64(i), "someone"))
		}
		check(t, w.trail.Flush(admin))
		b.visit(t, w.console)("audit")
		b.load(t, chromedp.SendKeys(chromedp.CSS("[name=q]"), "éLODIE"+kb.Enter))
		b.expect(t, "tbody", "修改用户", "name=Élodie 王 id=4711", "admin")
		b.expect(t, "tbody tr + tr")
	})

	t.Run("an export is what the page shows", func(t *testing.T) {
		w := withRecords(t)
		open := b.visit(t, w.console)
		for query, want := range map[string]int{"from=2020-03-02&to=2020-03-02": 24, "status=Failure": 50, "from=2020年3月2日&to=2020/3/2+6:00&q=用户": 6} {
			open("audit?" + query)
			for _, step := range []string{"as it was opened", "after Search"} {
				shown := eval[[]string](t, b, `[...document.querySelectorAll("tbody th a")].map(a => a.search.slice(4))`)
				var exported []string
				for _, row := range must(csv.NewReader(get(w.console, eval[string](t, b, `document.querySelector("a.button").getAttribute("href")`)).Body).ReadAll())[1:] {
					exported = append(exported, row[0])
				}
				if len(shown) != want || fmt.Sprint(exported) != fmt.Sprint(shown) {
					t.Errorf("%s, %s: %d are shown and %d exported, want %d", query, step, len(shown), len(exported), want)
				}
				b.click(t, "button.primary")
			}
		}
	})

	t.Run("notices are true", func(t *testing.T) {
		open := b.visit(t, w.console)
		open("job?name=" + shop + "Orders.Expire")
		b.click(t, "[value=pause]")
		b.expect(t, "[role=status]", "was paused")
		b.click(t, "[value=resume]")
		b.expect(t, "[role=status]", "was resumed")
		b.load(t, chromedp.NavigateBack())
		b.expect(t, "[role=status]")
		b.expect(t, ".controls", "Pause")
		open("jobs?done=succeeded")
		b.expect(t, "[role=status]")

		var runs atomic.Int64
		check(t, must(schedule.Of(w.app)).Add(schedule.Job{Name: "fails", Timings: []schedule.Timing{{Initial: time.Hour}}, Run: func(context.Context) error {
			runs.Add(1)
			return errors.New("the disk is full")
		}}))
		open("job?name=fails")
		b.click(t, "[value=run]")
		if said := b.text(t, "[role=alert], [role=status]"); said != "the job failed: the disk is full" && !strings.Contains(said, "still running") {
			t.Errorf("the page says %q", said)
		}
		eventually(t, "the job has run", func() bool { return runs.Load() > 0 })
		b.load(t, chromedp.Reload())
		if b.expect(t, "[role=alert]"); runs.Load() != 1 {
			t.Errorf("after a reload the job has run %d times", runs.Load())
		}
	})

	t.Run("a key must fit, and clearing asks first", func(t *testing.T) {
		loads := func() int64 {
			before := bodies.Load()
			must(w.users.Get(admin, 42))
			return bodies.Load() - before
		}
		loads()
		b.visit(t, w.console)("cache?name=users")
		b.expect(t, "#form", "{int}")
		b.load(t, chromedp.SendKeys(chromedp.CSS("#key"), "user:42"+kb.Enter))
		b.expect(t, "[role=alert]", "nothing was evicted", "{int}")
		b.expect(t, "[role=status]")
		b.click(t, "[name=confirm]")
		b.click(t, ".confirm a")
		b.click(t, "[name=confirm]")
		if b.expect(t, ".confirm", "Clear the cache users?"); loads() != 0 {
			t.Error("the cache was cleared before the answer")
		}
		b.click(t, "[value=clear]")
		b.expect(t, "[role=status]", "was cleared")
		if b.expect(t, ".confirm"); loads() != 1 {
			t.Error("the cache was not cleared")
		}
	})

	t.Run("a refusal is explained, and a wrong password is audited", func(t *testing.T) {
		b.visit(t, must(console.New(w.app, console.Config{Prefix: prefix, Authorize: func(*http.Request) (console.Grant, error) { return console.Grant{}, nil }})))
		b.expect(t, "[role=alert]", "may not use the console")
		request := httptest.NewRequest(http.MethodGet, prefix, nil)
		request.SetBasicAuth("ops", "a guess")
		w.console.ServeHTTP(httptest.NewRecorder(), request)
		check(t, w.trail.Flush(admin))
		b.visit(t, w.console)("audit?kind=" + audit.KindLogin.String())
		b.expect(t, "tbody", "ops", "192.0.2.1", "failure")
	})
}
