package console_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/async"
	"github.com/weft/weft/console"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/schedule"
	"github.com/weft/weft/weftgen"
	"github.com/weft/weft/wefttest"
)

type chart struct{ Lines []struct{ Values []float64 } }

type method struct {
	Name          string
	Calls, Errors int
	Mean          float64 `json:"mean_seconds"`
	Charts        struct{ Calls, Errors, Latency chart }
}

func TestTrafficIsPlottedForFiveMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		var failure error
		call := weave(r.app, "Get", func() error { time.Sleep(3 * time.Millisecond); return failure }, nil)
		show := func() method { return read[method](r, "/method.json?name="+servicePath+"Get") }
		r.expect(r.get("/"), 200, "The first sample")
		for range 10 {
			check(call())
		}
		time.Sleep(5 * time.Second)
		failure = errors.New("no")
		_ = call()
		time.Sleep(10 * time.Second)

		m := show()
		if got := fmt.Sprint(m.Calls, m.Errors, m.Mean, m.Charts.Calls, m.Charts.Errors); got != "11 1 0.003 {[{[2 0.2 0]}]} {[{[0 0.2 0]}]}" {
			t.Errorf("got %s", got)
		}
		if median := m.Charts.Latency.Lines[0].Values; median[0] < 0.002048 || median[0] > 0.004096 || median[2] != 0 {
			t.Errorf("the medians are %v", median)
		}
		if all := read[method](r, "/methods.json"); fmt.Sprint(all.Charts) != fmt.Sprint(m.Charts) {
			t.Errorf("the sum of one method is %v", all.Charts)
		}
		time.Sleep(58 * 5 * time.Second)
		if calls := show().Charts.Calls.Lines[0].Values; !slices.Equal(calls, append([]float64{0.2}, make([]float64, 59)...)) {
			t.Errorf("once the first sample has gone, the calls are %v", calls)
		}
	})
}

func TestConcernsShowTheirNumbers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, async.Use(async.Pool{Name: "mail", Workers: 1, Queue: 2, WhenFull: async.Fail}))
		gone := fill(r.app)
		gone()
		gone()
		call := weave(r.app, "Login", succeed, func(w *weftgen.Weaver, m *weft.Site) {
			if w.Begin("limit", limit.Stage, "count=2") {
				w.End(limit.Aspect[struct{}, struct{}](m, limit.Options[struct{}]{Count: 2, Per: time.Hour}))
			}
		})
		mail := must(async.New(r.app, "mail"))
		for range 7 {
			_ = call()
			async.Go(t.Context(), mail, func(context.Context) (int, error) { time.Sleep(7 * time.Second); return 0, nil })
			synctest.Wait()
		}
		time.Sleep(6 * time.Second)

		caches := read[list[struct {
			Reads, Local, Source, Entries int
			Chart                         chart `json:"reads_chart"`
		}]](r, "/caches.json")
		guards := read[list[struct {
			Kind              string
			Admitted, Refused int
			Chart             chart
		}]](r, "/guards.json")
		executors := read[list[struct {
			Running, Workers, Queued, Capacity, Refused int
			Chart                                       chart `json:"load_chart"`
		}]](r, "/executors.json?q=mail")
		want := "[{6 4 2 2 {[{[0.8]} {[0.4]}]}}] [{limit 2 5 {[{[1]}]}}] [{1 1 2 2 4 {[{[1]} {[2]}]}}]"
		if got := fmt.Sprint(caches.Rows, guards.Rows, executors.Rows); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		r.expect(r.get("/caches"), 200, "66.7%")
		r.expect(r.get("/guards"), 200, ">service.Login</a>")
		time.Sleep(time.Minute)
	})
}

// crowd gives the App 2,000 methods and 10,000 jobs.
func crowd(app *weft.App) {
	for i := range 2000 {
		if call := weave(app, fmt.Sprintf("M%04d", i), succeed, nil); i == 1999 {
			check(call())
		}
	}
	jobs := must(schedule.Of(app))
	for i := range 10_000 {
		check(jobs.Add(schedule.Job{
			Name: fmt.Sprintf("任务-%05d", i), Timings: []schedule.Timing{{Initial: time.Hour}}, Run: func(context.Context) error { return nil },
		}))
	}
}

func TestLongListsArePagedFilteredAndSorted(t *testing.T) {
	r := newRig(t)
	crowd(r.app)
	for path, want := range map[string]string{
		"/methods.json":                  "2000 1/40 50 service.M1999",
		"/methods.json?sort=Name&page=2": "2000 2/40 50 service.M0050",
		"/methods.json?q=+m012+SERVICE":  "10 1/1 10 service.M0120",
		"/jobs.json?page=9999":           "10000 200/200 50 任务-09950",
		"/jobs.json?q=任务-0777":           "10 1/1 10 任务-07770",
	} {
		l := read[list[struct{ Name string }]](r, path)
		if got := fmt.Sprintf("%d %d/%d %d %s", l.Matched, l.Page, l.Pages, len(l.Rows), l.Rows[0].Name); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
	r.expect(r.get("/methods?sort=name&q=m1&page=2"), 200, `href="methods?page=3&amp;q=m1&amp;sort=name"`)
	r.expect(r.get("/methods?q=nothing"), 200, "Nothing matches")
	if last := r.get("/jobs?page=200").Body.String(); strings.Contains(last, `rel="next"`) || len(last) > 100<<10 {
		t.Errorf("the last page has %d bytes, or leads to another", len(last))
	}
}

func BenchmarkCrowdedPages(b *testing.B) {
	app := wefttest.New(b, weft.WithMetrics())
	crowd(app)
	r := rigOn(b, app, console.Config{})
	for _, page := range []string{"methods", "jobs", "caches"} {
		b.Run(page, func(b *testing.B) {
			for b.Loop() {
				r.expect(r.get("/"+page), 200, "</html>")
			}
		})
	}
}
