package console_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft/audit"
	"github.com/weft/weft/console"
	"github.com/weft/weft/wefttest"
)

// A slowReader has one record for each of 60 days, and takes a second for each. It ignores Query.Text.
type slowReader struct{ audit.Reader }

var lastDay = time.Date(2020, 3, 1, 0, 0, 0, 0, time.UTC)

func (slowReader) Find(ctx context.Context, q audit.Query) (audit.Page, error) {
	time.Sleep(time.Second)
	at := lastDay
	if q.Cursor != (audit.ID{}) {
		at = q.Cursor.Time().AddDate(0, 0, -1)
	}
	page := audit.Page{Records: []audit.Record{{ID: audit.NewID(at), Time: at, Title: at.Format("day 0102")}}}
	if lastDay.Sub(at) < 59*24*time.Hour {
		page.Next = page.Records[0].ID
	}
	return page, ctx.Err()
}

func TestALongSearchSaysHowFarItHasGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := rigOn(t, newRig(t).app, console.Config{Audit: slowReader{}, Zone: time.UTC})
		type page struct {
			Records []struct{ Title string }
			Next    string
		}
		first := r.get("/audit?q=DAY+0226")
		if r.expect(first, 200, "has gone back to 2020-02-28 00:00:00"); strings.Contains(first.Body.String(), "No record matches") {
			t.Error("the page says that no record matches")
		}
		next := read[page](r, "/audit.json?q=DAY+0226").Next
		if got := read[page](r, "/audit.json?q=DAY+0226&cursor="+next).Records; fmt.Sprint(got) != "[{day 0226}]" {
			t.Errorf("the search goes on to %v", got)
		}
	})
}

// A pipe is a listener with one connection, on which a bubble's clock can run.
type pipe chan net.Conn

func (p pipe) Accept() (net.Conn, error) {
	if conn, ok := <-p; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}
func (p pipe) Close() error { close(p); return nil }
func (pipe) Addr() net.Addr { return &net.TCPAddr{} }

func TestAnExportOutlastsTheServersTimeouts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := rigOn(t, newRig(t).app, console.Config{Authorize: granting(console.Grant{Access: console.View}), Audit: slowReader{}})
		server := &http.Server{ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			ctx, cancel := context.WithTimeout(request.Context(), 25*time.Second)
			defer cancel()
			r.handler.ServeHTTP(w, request.WithContext(ctx))
		})}
		near, far := net.Pipe()
		listener := make(pipe, 1)
		listener <- far
		go func() { _ = server.Serve(listener) }()
		defer server.Close()
		client := http.Client{Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return near, nil }}}
		response, err := client.Get("http://127.0.0.1/audit.csv")
		check(err)
		defer response.Body.Close()
		time.Sleep(2 * time.Minute) // a slow client
		if body, err := io.ReadAll(response.Body); err != nil || strings.Count(string(body), "\n") != 1+60 {
			t.Errorf("got %d lines and %v", strings.Count(string(body), "\n"), err)
		}
	})
}

func TestWrongPasswordsAreAuditedUpToABound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.as("").get("/") // a browser first asks without a password
		r.get("/")
		for range 25 {
			r.as("nobody").get("/")
		}
		time.Sleep(time.Minute)
		r.as("nobody").get("/")
		records := wefttest.Audited(t, r.app)
		if len(records) != 11 {
			t.Fatalf("there are %d records", len(records))
		}
		last := records[10]
		got := fmt.Sprint(last.Kind, " ", last.Status, " ", last.UserName, " ", last.Addr, " ", last.Error)
		if want := "login failure nobody 192.0.2.1 wrong name or password for the console (15 earlier attempts were too many to record)"; got != want {
			t.Errorf("got %q", got)
		}
	})
}
