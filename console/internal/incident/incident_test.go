package incident_test

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/console/internal/incident"
	"github.com/weft/weft/wefttest"
)

var login = incident.Guard{Kind: "limit", Name: "login"}

func refuse(app *weft.App, c weft.Caller) {
	app.Report(weft.WithCaller(context.Background(), c), weft.Event{Name: "limit.refused", Of: "login", Err: errors.New("no")})
}

func TestACrowdNeitherHidesAFrequentCallerNorFillsMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app := wefttest.New(t)
		log := incident.Listen(app, "a")
		for i := range 5000 {
			refuse(app, weft.Caller{Addr: netip.AddrFrom4([4]byte{10, 0, byte(i >> 8), byte(i)}), Name: strings.Repeat("长", 1000)})
			if i%20 == 0 {
				refuse(app, weft.Caller{User: "7"})
			}
		}
		r := incident.Sum(login, log.Refusals())
		if top := r.Frequent[0]; top.Last.User != "7" || top.Count != 250 || r.Frequent[1].Count != 1 {
			t.Errorf("the most refused are %+v", r.Frequent[:2])
		}
		if last := r.Recent[0]; len(r.Frequent) != 32 || len(r.Recent) != 20 || last.Addr.String() != "10.0.19.135" || len(last.UserName) > 128 {
			t.Errorf("%d callers and %d calls are kept, the last being %+v", len(r.Frequent), len(r.Recent), last)
		}
		time.Sleep(time.Hour)
		if r := incident.Sum(login, log.Refusals()); len(r.Frequent) != 0 {
			t.Errorf("after an hour, %d callers are still counted", len(r.Frequent))
		}
	})
}

func TestARouteKeepsNoValues(t *testing.T) {
	app := wefttest.New(t)
	log := incident.Listen(app, "a")
	for path, want := range map[string]string{
		"/api/v1/system/user/resetPwd":         "GET /api/v1/system/user/resetPwd",
		"/reset/9f8e7d6c/confirm":              "GET /reset/*/confirm",
		"/invite/QWERTYUIOPASDF":               "GET /invite/*",
		"/code/123456":                         "GET /code/*",
		"/shop.orders.OrderService/PlaceOrder": "GET /shop.orders.OrderService/PlaceOrder",
	} {
		refuse(app, weft.Caller{Request: &weft.Request{Method: "GET", Path: path, Query: "token=hunter22"}})
		if got := log.Refusals()[0].Recent[0].Route; got != want {
			t.Errorf("%s: got %q", path, got)
		}
	}
}

func TestErrorsAreMaskedAndAFloodHidesNoFault(t *testing.T) {
	type credentials struct{ Name, Password string }
	app := wefttest.New(t)
	log := incident.Listen(app, "a")
	args := struct{ C *credentials }{&credentials{"ann", "hunter22"}}
	app.Report(t.Context(), weft.Event{Name: weft.EventFailed, Of: "m", Args: args, Err: errors.New("ann sent hunter22 to postgres://u:sesame@db")})
	for range 1000 {
		app.Report(t.Context(), weft.Event{Name: weft.EventFailed, Of: "m", Err: weft.Errorf(weft.RateLimited, "too many")})
	}
	all := log.Failures("m")
	if text := fmt.Sprint(all); len(all) != 11 || !strings.Contains(text, "ann sent ***") || strings.Contains(text, "sesame") {
		t.Errorf("the errors are %s", text)
	}
}

func BenchmarkRefusal(b *testing.B) {
	app := wefttest.New(b)
	incident.Listen(app, "a")
	ctx := weft.WithCaller(b.Context(), weft.Caller{RequestID: "r-1", Request: &weft.Request{Method: "POST", Path: "/api/login"}})
	event := weft.Event{Name: "limit.refused", Of: "login", Err: errors.New("no")}
	for b.Loop() {
		app.Report(ctx, event)
	}
}
