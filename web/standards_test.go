package web_test

import (
	"compress/gzip"
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/auth"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/web"
	"github.com/weft/weft/wefttest"
)

func limited(t *testing.T, rules ...limit.Rule) http.Handler {
	var c web.Config
	for _, rule := range rules {
		c.Limits = append(c.Limits, web.LimitConfig{Rule: rule})
	}
	return stack(t, c, fine)
}

func TestAPreflightUsesUpNoRequestAndIsNoWayAroundALimit(t *testing.T) {
	h := limited(t, limit.Rule{Name: "login", Count: 2, Per: time.Hour})
	preflight := func() int {
		return send(h, "OPTIONS /", "", "Origin", "https://a.example", "Access-Control-Request-Method", "POST").status
	}
	equal(t, "statuses", fmt.Sprint(preflight(), send(h, "POST /", "").status, preflight(), send(h, "POST /", "").status, preflight()), "200 200 200 200 429")
}

func TestALimitTellsClientsApart(t *testing.T) {
	h := limited(t, limit.Rule{Name: "all", Count: 1, Per: time.Hour, By: limit.IP})
	for _, c := range []struct {
		peer string
		want int
	}{
		{"64:ff9b::198.51.100.1", 200}, {"64:ff9b::203.0.113.9", 200}, {"::ffff:198.51.100.1", 429}, {"2002:cb00:7109:5::1", 429},
		{"64:ff9b:1::1", 200}, {"64:ff9b:1::2", 200}, {"fd00::1", 200}, {"fd00::2", 200},
		{"2001:0:4136:e378::3fff:fdd2", 200}, {"2001:0:4136:e378::3fff:fdd3", 200}, {"2001:db8::1", 200}, {"2001:db8::2", 429},
	} {
		r := httptest.NewRequest(http.MethodGet, "/", nil)
		r.RemoteAddr = "[" + c.peer + "]:1"
		equal(t, c.peer, answerTo(h, r).Code, c.want)
	}
}

func TestForwardedIsReadAsItsSpecificationSays(t *testing.T) {
	var got string
	h := stack(t, web.Config{TrustedProxies: []string{"192.0.2.1"}, ProxyHeader: "Forwarded"}, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		got = weft.CallerFrom(r.Context()).Addr.String()
	}))
	for _, header := range []string{
		`for="192.0.2.43:_p1"`, `for=192.0.2.43;host="a,b"`, `for=192.0.2.43;x="\",for=10.0.0.9;"`, `for="10.0.0.9, For=192.0.2.43`, `for=192.0.2.43, ,`,
	} {
		send(h, "GET /", "", "Forwarded", header)
		equal(t, header, got, "192.0.2.43")
	}
}

func TestEachRuleAdvertisesItsOwnNameAndItsTrueRate(t *testing.T) {
	rule := limit.Rule{Name: "a", Count: 5, Per: 100 * time.Millisecond}
	other := rule
	other.Name = "b"
	policies := answerTo(limited(t, rule, other), httptest.NewRequest(http.MethodGet, "/", nil)).Header()["Ratelimit-Policy"]
	if policies[0] == policies[1] || !strings.HasSuffix(policies[0], ";q=50;w=1") {
		t.Error(policies)
	}
}

func TestAReplayFitsTheRetrysHeaders(t *testing.T) {
	h := guarded(t, web.Config{}, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		z := gzip.NewWriter(w)
		_, _ = io.WriteString(z, "placed")
		_ = z.Close()
	}))
	first := send(h, "POST /", "", key, `"abc";x=1`, "Accept-Encoding", "gzip").body
	for accept, want := range map[string]string{"br, GZIP;q=0.5": first, "identity": "placed", "gzip;q=0": "placed", "": "placed"} {
		equal(t, accept, send(h, "POST /", "", key, "abc", "Accept-Encoding", accept).body, want)
	}
}

func TestOuterMiddlewareSeesTheRoutesPattern(t *testing.T) {
	app, mux := wefttest.New(t), http.NewServeMux()
	mux.Handle("POST /orders/{id}", returning(1, nil))
	for name, h := range map[string]http.Handler{
		"edge":   must(web.New(app, web.Config{})).Wrap(login(mux)),
		"dedupe": must(web.Dedupe(app, web.DedupeConfig{}))(mux),
		"audit":  must(web.Audit(app, audit.Operation{}))(mux),
		"limit":  must(web.Limit(app, web.LimitConfig{Rule: limit.Rule{Name: "a", Count: 1, Per: time.Hour}}))(mux),
	} {
		r := httptest.NewRequest(http.MethodPost, "/orders/1", strings.NewReader("{}"))
		answerTo(h, r)
		equal(t, name, r.Pattern, "POST /orders/{id}")
	}
}

func TestRuoYisClientTellsAFailedLoginFromAnExpiredSession(t *testing.T) {
	own := weft.Errorf(weft.Unauthenticated, "no good")
	code := func(err error, request string, headers ...string) int {
		return send(stack(t, web.Config{Renderer: web.RuoYi{}}, returning(0, err)), request, "", headers...).Code
	}
	equal(t, "a wrong password", code(own, "POST /login", "Authorization", "Bearer old"), 500)
	equal(t, "a wrong code", code(own, "POST /sms"), 500)
	equal(t, "an old token", code(own, "POST /users", "Authorization", "Bearer old"), 401)
	equal(t, "no token", code(own, "GET /users"), 401)
	equal(t, "no login", code(auth.ErrUnauthenticated, "POST /users"), 401)
}

func TestRuoYisClientCanReadTimes(t *testing.T) {
	at := time.Date(2027, 1, 2, 10, 0, 0, 123456000, time.FixedZone("", 8*3600))
	west := at.Truncate(time.Second).In(time.FixedZone("", -5*3600))
	rows := []any{&at, sql.NullTime{Time: west}, map[string]string{"text": "2027-01-02T10:00:00.654321Z"}}
	got := send(stack(t, web.Config{Renderer: web.RuoYi{}}, returning(web.Page[any]{Rows: rows}, nil)), "GET /", "").body
	equal(t, "body", got, `{"total":0,"rows":["2027-01-02T10:00:00.123+08:00",{"Time":"2027-01-02T02:00:00.000Z","Valid":false},`+
		`{"text":"2027-01-02T10:00:00.654321Z"}],"code":200,"msg":"listed"}`)
}

func TestAReplayThatTheRetryAcceptsIsGiven(t *testing.T) {
	for coding, accept := range map[string]string{"identity": "gzip", "br": "*"} {
		h := guarded(t, web.Config{}, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", coding)
			_, _ = io.WriteString(w, "placed")
		}))
		send(h, "POST /", "", key, "abc", "Accept-Encoding", accept)
		equal(t, "an equal retry for "+coding, send(h, "POST /", "", key, "abc", "Accept-Encoding", accept).status, 200)
	}
}

func TestATimeoutHandlerDoesNotRaceForThePattern(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app, mux := newApp(t, io.Discard), http.NewServeMux()
		mux.HandleFunc("GET /a", func(http.ResponseWriter, *http.Request) { time.Sleep(time.Minute) })
		limited := must(web.Limit(app, web.LimitConfig{Rule: limit.Rule{Name: "a", Count: 9, Per: time.Hour}}))
		h := must(web.New(app, web.Config{})).Wrap(http.TimeoutHandler(limited(mux), time.Second, ""))
		equal(t, "status", send(h, "GET /a", "").status, http.StatusServiceUnavailable)
		time.Sleep(time.Minute)
	})
}
