package web_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/web"
	"github.com/weft/weft/web/xss"
)

var showAddress = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, weft.CallerFrom(r.Context()).Addr) })

func TestOnlyTrustedProxiesNameTheClient(t *testing.T) {
	const xff = "X-Forwarded-For"
	for _, c := range []struct {
		header, peer string
		lines        []string
		want         string
	}{
		{xff, "192.0.2.1:1", []string{"198.51.100.1"}, "192.0.2.1"},
		{xff, "10.0.0.1:1", nil, "10.0.0.1"},
		{xff, "10.0.0.1:1", []string{"198.51.100.1, 192.0.2.7,10.0.0.2"}, "192.0.2.7"},
		{xff, "10.0.0.1:1", []string{"198.51.100.1", "192.0.2.7:4711", "10.0.0.2"}, "192.0.2.7"},
		{xff, "10.0.0.1:1", []string{"198.51.100.1, unknown"}, "10.0.0.1"},
		{xff, "[::ffff:10.0.0.1]:1", []string{"[2001:DB8::1]:80"}, "2001:db8::1"},
		{xff, "@", []string{"192.0.2.7"}, "192.0.2.7"},
		{"x-real-ip", "10.0.0.1:1", []string{"192.0.2.7"}, "192.0.2.7"},
		{"Forwarded", "10.0.0.1:1", []string{`for=198.51.100.1, proto=https;For="[2001:db8::1]";host="a;for=198.51.100.2"`}, "2001:db8::1"},
	} {
		r := request("GET /", "", "Peer", c.peer, "Proxy-Client-Ip", "198.51.100.9", "User", "ann")
		r.Header[http.CanonicalHeaderKey(c.header)] = c.lines
		h := stack(t, web.Config{TrustedProxies: []string{"10.0.0.0/8", "unix"}, ProxyHeader: c.header}, showAddress)
		equal(t, fmt.Sprint(c), serve(h, r).body, c.want)
	}
}

func FuzzClientsTextNeverChangesItsAddress(f *testing.F) {
	f.Add(`198.51.100.1, 10.0.0.3`)
	f.Add(`for="[::1]:80";by=",`)
	app := must(weft.New("fuzz", memstore.Use()))
	edges := map[string]http.Handler{}
	for _, header := range []string{"X-Forwarded-For", "Forwarded"} {
		edges[header] = must(web.New(app, web.Config{TrustedProxies: []string{"10.0.0.1"}, ProxyHeader: header})).Wrap(showAddress)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for header, hop := range map[string]string{"X-Forwarded-For": ", 192.0.2.7", "Forwarded": ", for=192.0.2.7"} {
			equal(t, header, send(edges[header], "GET /", "", "Peer", "10.0.0.1:1", header, text+hop).body, "192.0.2.7")
			equal(t, header+" alone", send(edges[header], "GET /", "", "Peer", "10.0.0.1:1", header, text).status, 200)
		}
	})
}

func TestRequestIDIsKeptOnlyIfShortAndPlain(t *testing.T) {
	h, seen := stack(t, web.Config{}, fine), map[string]bool{}
	equal(t, "plain", send(h, "GET /", "", "X-Request-Id", "a-B_1.2").header.Get("X-Request-Id"), "a-B_1.2")
	for _, id := range []string{"", "a b", "<b>", "=1+1", "编号", strings.Repeat("a", 65)} {
		got := send(h, "GET /", "", "X-Request-Id", id).header.Get("X-Request-Id")
		equal(t, id+" is replaced by a new one", len(got) == 24 && !seen[got], true)
		seen[got] = true
	}
}

func TestLimitByAddress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := stack(t, web.Config{Limits: []web.LimitConfig{{Rule: limit.Rule{Name: "all", Count: 2, Per: time.Minute, By: limit.IP}}}}, fine)
		from := func(peer, claimed string) reply {
			return send(h, "GET /", "", "Peer", peer, "X-Forwarded-For", claimed)
		}
		equal(t, "first", strings.HasPrefix(from("[2001:db8::1]:1", "192.0.2.1").header.Get("RateLimit"), `"2-per-60s-3b1871dd";r=1;t=6`), true)
		equal(t, "second", from("[2001:db8::2]:1", "192.0.2.2").status, 200)
		refused := from("[2001:db8::3]:1", "192.0.2.3")
		equal(t, "third", refused.status, 429)
		wait := refused.header.Get("Retry-After")
		equal(t, "RateLimit", refused.header.Get("RateLimit"), `"2-per-60s-3b1871dd";r=0;t=`+wait)
		equal(t, "RateLimit-Policy", refused.header.Get("RateLimit-Policy"), `"2-per-60s-3b1871dd";q=2;w=60`)
		equal(t, "another /64", from("[2001:db8:0:1::1]:1", "").status, 200)
		time.Sleep(must(time.ParseDuration(wait + "s")))
		equal(t, "after Retry-After", from("[2001:db8::1]:1", "").status, 200)
	})
}

func TestLimitAloneByUserAndKey(t *testing.T) {
	app := newApp(t, io.Discard)
	byPath := func(r *http.Request) string { return r.URL.Path }
	h := login(must(web.Limit(app, web.LimitConfig{Rule: limit.Rule{Name: "n", Count: 1, Per: time.Hour, By: limit.User}, Key: byPath}))(fine))
	as := func(user, path string) int { return send(h, "GET "+path, "", "User", user).status }
	equal(t, "by user", [...]int{as("ann", "/a"), as("ann", "/a"), as("ann", "/b"), as("bob", "/a"), as("", "/a")}, [...]int{200, 429, 200, 200, 401})
	h = must(web.Limit(app, web.LimitConfig{Rule: limit.Rule{Name: "n", Count: 1, Per: time.Hour, By: limit.IP}}))(fine)
	equal(t, "by address", [...]int{as("", "/"), as("", "/")}, [...]int{200, 429})
}

func TestRefererIsMatchedByHost(t *testing.T) {
	c := web.RefererConfig{Paths: []string{"/profile/*"}, Hosts: []string{"Example.com", "*.cdn.example", "[::1]"}}
	h := stack(t, web.Config{Referer: &c, Renderer: web.RuoYi{}}, fine)
	for want, referers := range map[int][]string{
		200: {"https://example.com", "HTTP://EXAMPLE.COM.:8080/100%", "https://a.b.cdn.example/x", "http://[::1]:3000/"},
		403: {"", "example.com", "https://example.com.evil.test/", "https://evil.test/example.com", "https://evil.test?example.com",
			"https://example.com@evil.test/", "https://example.com:80@evil.test", `https://evil.test\@example.com`, "https://evil.test#@example.com",
			"https://badexample.com", "https://www.example.com", "https://badcdn.example", "https://cdn.example", "ftp://example.com"},
	} {
		for _, referer := range referers {
			equal(t, referer, send(h, "GET /profile/a/b.png", "", "Referer", referer).status, want)
		}
	}
	equal(t, "another path", send(h, "GET /other", "").status, 200)
	equal(t, "another spelling", send(h, "GET /other/..//%70rofile/a", "").status, 403)
	c.AllowMissing = true
	equal(t, "missing, but allowed", send(must(web.Referer(c))(fine), "GET /profile/a", "").status, 200)
}

func TestReadOnly(t *testing.T) {
	h := stack(t, web.Config{ReadOnly: &web.ReadOnlyConfig{Except: []string{"/login"}}}, fine)
	for line, want := range map[string]int{"GET /users": 200, "POST /login": 200, "POST /users": 403, "DELETE /users/../login": 403, "PURGE /users": 403} {
		equal(t, line, send(h, line, "").status, want)
	}
}

func TestPathsAndExceptMeanTheSameToEveryFilter(t *testing.T) {
	app, paths, except := newApp(t, io.Discard), []string{"/a/**"}, []string{"/a/open"}
	once := limit.Rule{Name: "n", Count: 1, Per: time.Hour}
	for name, filter := range map[string]web.Middleware{
		"Limit":    must(web.Limit(app, web.LimitConfig{Rule: once, Paths: paths, Except: except})),
		"Dedupe":   must(web.Dedupe(app, web.DedupeConfig{Within: time.Hour, Paths: paths, Except: except})),
		"Referer":  must(web.Referer(web.RefererConfig{Hosts: []string{"example.com"}, Paths: paths, Except: except})),
		"ReadOnly": must(web.ReadOnly(web.ReadOnlyConfig{Paths: paths, Except: except})),
		"XSS":      must(xss.New(xss.Config{Paths: paths, Except: except})),
	} {
		for path, applies := range map[string]bool{"/a/1": true, "/A/1": true, "/a/open/../1": true, "/a/open": false, "/b": false} {
			send(filter(fine), "POST "+path, `"<script>"`)
			equal(t, name+" at "+path, send(filter(fine), "POST "+path, `"<script>"`).status != 200, applies)
		}
	}
}
