package released

//go:generate go tool weft gen

// Both versions compile this file. Its names and directives are part of the stored keys.

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/web"
)

// The callers.
var (
	Ann      = weft.WithCaller(context.Background(), weft.Caller{User: "7", Name: "若依", Tenant: "甲公司"})
	Stranger = weft.WithCaller(context.Background(), weft.Caller{Addr: netip.MustParseAddr("2001:db8::1")})
)

// Locate is the audit trail's resolver.
func Locate(context.Context, netip.Addr) (string, error) { return "广东 深圳", nil }

// Chores has the locks and the jobs.
type Chores struct {
	weft         choresWeft
	Daily, Polls atomic.Int32 // runs
}

// NewChores returns woven Chores.
func NewChores(app *weft.App) (*Chores, error) {
	c := &Chores{}
	return c, c.weave(app)
}

//weft:lock name="订单-{id}" atmost=24h
func (*Chores) doSettle(_ context.Context, id int, work func()) error { work(); return nil }

// The default name is too long for a row, and so is stored with a digest.
//
//weft:lock atmost=24h
func (*Chores) doRebuild(_ context.Context, work func()) error { work(); return nil }

//weft:lock name=mail atleast=24h atmost=24h
func (*Chores) doMail(context.Context) error { return nil }

//weft:schedule rate=24h
//weft:lock
func (c *Chores) doReport(context.Context) error { c.Daily.Add(1); return nil }

//weft:schedule name=清理 delay=24h
//weft:lock
func (c *Chores) doPurge(context.Context) error { c.Daily.Add(1); return nil }

//weft:schedule name=poll rate=50ms
//weft:lock
func (c *Chores) doPoll(context.Context) error { c.Polls.Add(1); return nil }

// A Checkout has the methods and the route that refuse duplicates.
type Checkout struct {
	weft  checkoutWeft
	route http.Handler
	Runs  int
}

// NewCheckout returns a woven Checkout. The App needs a datasource.
func NewCheckout(app *weft.App) (*Checkout, error) {
	c := &Checkout{}
	guard, err := web.Dedupe(app, web.DedupeConfig{Within: 24 * time.Hour})
	if err == nil {
		c.route = guard(http.HandlerFunc(c.serve))
	}
	return c, errors.Join(err, c.weave(app))
}

// An Order is an argument, and a result.
type Order struct {
	Items map[string]int
	Note  *string
	Cents int64
	Due   time.Time
}

// Tea is the order that was submitted.
var Tea = Order{map[string]int{"龙井": 2, "cup": 1}, new("尽快 😀"), 25000, time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC)}

//weft:dedupe within=24h
func (c *Checkout) doReserve(_ context.Context, o Order) error { c.Runs++; return nil }

//weft:dedupe key="{ref}" replay=24h
func (c *Checkout) doQuote(_ context.Context, ref string, o Order) (Order, error) {
	c.Runs++
	return o, nil
}

//weft:dedupe key="{ref}" within=24h
//weft:tx
func (c *Checkout) doShip(_ context.Context, ref string) error { c.Runs++; return nil }

//weft:dedupe key="{ref}" replay=24h
//weft:tx
func (c *Checkout) doPay(_ context.Context, ref string, o Order) (*Order, error) {
	c.Runs++
	return &o, nil
}

func (c *Checkout) serve(w http.ResponseWriter, _ *http.Request) {
	c.Runs++
	w.Header().Set("Location", "/orders/1")
	w.WriteHeader(http.StatusCreated)
	_, _ = io.WriteString(w, "已下单")
}

// A Request is one to the route.
type Request struct {
	Caller                 context.Context
	Key, ContentType, Body string
}

const upload = "--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"订单.csv\"\r\n\r\n龙井,2\r\n--b--\r\n"

// Requests are those that were served.
var Requests = map[string]Request{
	"JSON":                  {Ann, "", "application/json", `{"item": "龙井"}`},
	"a stranger's form":     {Stranger, "", "application/x-www-form-urlencoded", "item=tea&n=2"},
	"an upload":             {Ann, "", "multipart/form-data; boundary=b", upload},
	"a key":                 {Ann, "k1", "application/json", `{"item": "龙井"}`},
	"a stranger's, quoted":  {Stranger, `"k2"`, "application/json", `{}`},
	"an upload, with a key": {Ann, "k3", "multipart/form-data; boundary=b", upload},
}

// Post serves a request.
func (c *Checkout) Post(r Request) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(r.Caller, http.MethodPost, "/orders?shop=1", strings.NewReader(r.Body))
	request.Header.Set("Content-Type", r.ContentType)
	request.Header.Set("User-Agent", "curl/8")
	if r.Key != "" {
		request.Header.Set("Idempotency-Key", r.Key)
	}
	response := httptest.NewRecorder()
	c.route.ServeHTTP(response, request)
	return response
}
