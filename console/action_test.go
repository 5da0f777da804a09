package console_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/console"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/schedule"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/web"
	"github.com/weft/weft/weftgen"
	"github.com/weft/weft/wefttest"
)

// fill gives the App the cache "users", with two keys. What it returns reads
// them again, and reports which had gone.
func fill(app *weft.App) (gone func() []string) {
	users := must(cache.New[string, int](app, cache.Config{Name: "users", TTL: time.Hour}))
	gone = func() (keys []string) {
		for _, key := range []string{"ann", "张伟"} {
			must(users.Get(context.Background(), key, func(_ context.Context, key string) (int, error) {
				keys = append(keys, key)
				return 1, nil
			}))
		}
		return keys
	}
	gone()
	return gone
}

func TestEvictionsAreDoneAndAudited(t *testing.T) {
	r := newRig(t)
	gone := fill(r.app)
	response := r.post("/cache?name=users", "action=evict&name=users&key=+张伟+", "Sec-Fetch-Site", "same-origin")
	if keys, to := gone(), response.Header().Get("Location"); !slices.Equal(keys, []string{"张伟"}) || to != "./cache?name=users" {
		t.Errorf("%q are gone, and the browser goes to %q", keys, to)
	}
	r.expect(r.post("/cache.json", "action=evict&name=users&key=+"), 400, "the key is empty")
	r.expect(r.as("guest").post("/cache.json", "action=clear&name=users"), 403, "view but not act")
	r.expect(r.post("/cache.json", "action=clear&name=users", "Sec-Fetch-Site", "cross-site"), 403, "another site")
	r.expect(r.post("/cache.json", "action=clear&name=users", "Sec-Fetch-Site", "same-site"), 403, "another site")
	r.expect(r.post("/cache.json", "action=clear&name=users", "Origin", "https://elsewhere.example"), 403, "another site")
	r.expect(r.get("/cache?action=clear&name=users"), 200, "<button")
	if keys := gone(); keys != nil {
		t.Errorf("refused requests have evicted %q", keys)
	}
	r.expect(r.post("/cache.json", "action=clear&name=users"), 200, `{"done":"cleared"}`)
	if keys := gone(); len(keys) != 2 {
		t.Errorf("clearing has evicted %q", keys)
	}
	var got []string
	for _, record := range wefttest.Audited(t, r.app) {
		got = append(got, fmt.Sprint(record.UserName, " ", record.Addr, " ", record.Action, " ", record.Status, " ", record.Args))
	}
	if want := []string{
		`ops 192.0.2.1 delete success {"name":"users","key":" 张伟 "}`,
		`ops 192.0.2.1 delete failure {"name":"users","key":" "}`,
		`guest 192.0.2.1 clean failure {"name":"users"}`,
		`ops 192.0.2.1 clean success {"name":"users"}`,
	}; !slices.Equal(got, want) {
		t.Errorf("the records are\n%s", strings.Join(got, "\n"))
	}
	if strings.Contains(r.as("guest").get("/cache?name=users").Body.String(), "<button") {
		t.Error("a viewer is offered actions")
	}
}

func TestAnActionsTargetIsInTheFormOrTheAddress(t *testing.T) {
	r := newRig(t)
	gone := fill(r.app)
	for path, form := range map[string]string{"/cache.json?name=users": "", "/cache.json?name=other": "&name=users", "/caches.json": "&name=users"} {
		if r.expect(r.post(path, "action=clear"+form), 200, "cleared"); len(gone()) != 2 {
			t.Errorf("%s has not cleared the cache", path)
		}
	}
	r.expect(r.post("/cache.json", "action=clear"), 400, "no name")
	if to := r.post("/cache", "action=clear&name=users").Header().Get("Location"); to != "./cache?name=users" {
		t.Errorf("the browser goes to %q", to)
	}
}

func TestAnotherSiteCannotExport(t *testing.T) {
	r := newRig(t)
	r.expect(r.send(http.MethodGet, "/audit.csv", "", "Sec-Fetch-Site", "cross-site"), 403, "another site")
}

func TestWithoutATrailActionsAreLoggedForTheRequestsCaller(t *testing.T) {
	var log bytes.Buffer
	app := must(weft.New("a", weft.WithMetrics(), memstore.Use(), weft.WithLogger(slog.New(slog.NewTextHandler(&log, nil)))))
	defer func() { check(app.Stop(t.Context())) }()
	r := rigOn(t, app, console.Config{Authorize: func(*http.Request) (console.Grant, error) { return console.Grant{Access: console.Act}, nil }})
	inner := r.handler
	r.handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		inner.ServeHTTP(w, r.WithContext(weft.WithCaller(r.Context(), weft.Caller{User: "7", Name: "ann"})))
	})
	fill(app)
	r.expect(r.post("/cache.json", "action=clear&name=users"), 200, "cleared")
	if want := `Clear a cache" user=7 name=ann addr=192.0.2.1 args="{Name:users`; !strings.Contains(log.String(), want) {
		t.Errorf("the log is %s", &log)
	}
}

func TestJobsAreRunPausedAndResumed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		var takes time.Duration
		var failure error
		weave(r.app, "Purge", func() error { time.Sleep(takes); return failure }, func(w *weftgen.Weaver, m *weft.Site) {
			if w.Begin("schedule", schedule.Stage, "") {
				w.End(schedule.Aspect((*weft.Method[struct{}, struct{}])(m), schedule.Options{Initial: new(time.Hour)}))
			}
			if w.Begin("lock", lock.Stage, "") {
				w.End(lock.Aspect(m, lock.Options[struct{}]{Name: "purge"}))
			}
		})
		type job struct {
			Paused, Running, Fleet bool
			Lock                   struct{ Name, Holder string }
			Runs                   []struct{ Outcome, Error string }
		}
		state := func() job {
			return read[job](r, "/job.json?name=github.com/weft/weft/console_test.service.Purge:one")
		}
		act := func(action string, status int, text string) {
			t.Helper()
			r.expect(r.post("/jobs.json", "name=github.com/weft/weft/console_test.service.Purge:one&action="+action), status, text)
		}

		if act("pause", 200, "paused"); !state().Paused || read[list[job]](r, "/jobs.json?q=Paused").Matched != 1 {
			t.Error("the job is not paused")
		}
		r.expect(r.get("/jobs"), 200, `value="resume"`)
		if act("resume", 200, "resumed"); state().Paused {
			t.Error("the job is still paused")
		}
		r.expect(r.get("/jobs"), 200, `value="pause"`)
		act("run", 200, "succeeded")
		check(must(lock.Of(r.app)).Do(t.Context(), lock.Config{Name: "purge"}, func(context.Context) error {
			act("run", 409, "its lock is busy")
			return nil
		}))
		failure = errors.New("the disk is full")
		act("run", 500, "the disk is full")
		takes, failure = time.Minute, nil
		act("run", 200, "running")
		act("run", 409, "the job is running")
		if j := state(); !j.Running || !j.Fleet || j.Lock.Name != "purge" || j.Lock.Holder == "" {
			t.Errorf("while it runs, the job is %+v", j)
		}
		type lockRow struct {
			Lock           struct{ Holder string }
			Acquired, Busy int
		}
		locks := read[list[lockRow]](r, "/locks.json?q=purge").Rows
		if len(locks) != 1 || locks[0].Acquired < 3 || locks[0].Busy != 1 || locks[0].Lock.Holder == "" {
			t.Errorf("while it runs, the locks are %+v", locks)
		}
		time.Sleep(time.Minute)
		if j := state(); j.Lock.Holder != "" || fmt.Sprint(j.Runs) != "[{succeeded } {failed the disk is full} {skipped } {succeeded }]" {
			t.Errorf("at the end, the job is %+v", j)
		}
	})
}

func TestRecordsThatWereSetAsideAreReplayed(t *testing.T) {
	var mended atomic.Bool
	sink := audit.SinkFunc(func(_ context.Context, batch []audit.Record) error {
		if !mended.Load() && slices.ContainsFunc(batch, func(r audit.Record) bool { return r.Kind == audit.KindLogout }) {
			return audit.ErrRefused
		}
		return nil
	})
	r := newRig(t, audit.Use(audit.Config{Dir: t.TempDir(), Sink: sink}))
	trail := must(audit.Of(r.app))
	trail.Logout(t.Context())
	check(trail.Flush(t.Context()))
	r.expect(r.get("/audit"), 200, `value="replay"`)
	r.expect(r.post("/audit", "action=replay"), 409, "still refuses")
	mended.Store(true)
	r.expect(r.as("guest").post("/audit.json", "action=replay"), 403, "view but not act")
	r.expect(r.post("/audit.json", "action=replay"), 200, `{"done":"replayed"}`)
	r.expect(r.post("/audit.json", "action=replay"), 200, `{"done":"nothing"}`)
}

func TestItWorksInsideAnEdge(t *testing.T) {
	r := newRig(t)
	r.handler = must(web.New(r.app, web.Config{Renderer: web.RuoYi{}, TrustedProxies: []string{"192.0.2.1"}})).Wrap(r.handler)
	fill(r.app)
	r.expect(r.as("").get("/"), 401, "Unauthorized")
	r.expect(r.get("/cache?name=none"), 404, "there is no cache")
	r.expect(r.post("/cache.json", "action=clear&name=users", "X-Forwarded-For", "198.51.100.7"), 200, "cleared")
	if record := wefttest.Audited(t, r.app)[0]; record.User != "ops" || record.Addr.String() != "198.51.100.7" || record.RequestID == "" {
		t.Errorf("the record is %+v", record)
	}
}

func TestAKeyOfTheWrongFormIsRefused(t *testing.T) {
	r := newRig(t)
	must(cache.New[int, int](r.app, cache.Config{Name: "orders", TTL: time.Hour}))
	r.expect(r.get("/cache?name=orders"), 200, "<code>{int}</code>")
	for _, key := range []string{"order:42", "042", "４２", "{int}"} {
		r.expect(r.post("/cache.json", "action=evict&name=orders&key="+key), 400, "its keys have the form {int}")
	}
	r.expect(r.get("/cache?name=orders"), 200, "This reaches only the node") // sqlstore has no shared tier either
	r.expect(r.post("/cache.json", "action=evict&name=orders&key=42"), 200, "evicted")
	r.expect(r.send(http.MethodPost, "/cache", "action=evict&name=orders&key=a", "Accept-Language", "zh"), 400, "键的格式为 {int}")
}

func TestANoticeShowsOnceAndOnlyOnItsOwnPage(t *testing.T) {
	r := newRig(t)
	fill(r.app)
	cookie := r.post("/cache?confirm=clear", "action=clear&name=users").Result().Cookies()[0]
	for path, want := range map[string]bool{"/cache?name=users": true, "/caches": false, "/cache?name=users&done=cleared": false} {
		page := r.send(http.MethodGet, path, "", "Cookie", cookie.Name+"="+cookie.Value)
		shown, deleted := strings.Contains(page.Body.String(), "was cleared"), strings.Contains(page.Header().Get("Set-Cookie"), "Max-Age=0")
		if shown != want || deleted != want {
			t.Errorf("%s: the notice is shown: %t, and deleted: %t", path, shown, deleted)
		}
	}
}
