package console

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
	"github.com/weft/weft/internal/redact"
)

var refusals = map[int]string{
	http.StatusUnauthorized:     "You are not logged in, or the name or the password is wrong. Load this page again to log in.",
	http.StatusForbidden:        "Your account may not use the console. Ask an administrator for access, or log in as an operator.",
	http.StatusMethodNotAllowed: "This page does not take this method.",
	http.StatusTooManyRequests:  "There have been too many attempts. Wait a minute, and try again.",
}

const failedRequest = "The console could not serve this request. Try again later; the service's log may have the cause."

// refuse explains a status in words that tell a stranger nothing of the App.
func (c *console) refuse(w http.ResponseWriter, r *http.Request, status int) {
	text, ok := refusals[status]
	if !ok {
		text = failedRequest
	}
	if !isBrowser(r) {
		http.Error(w, http.StatusText(status)+". "+text, status)
		return
	}
	var body strings.Builder
	_ = c.templates[c.languageOf(r)].ExecuteTemplate(&body, "refusal", struct { // its data is fixed
		Status int
		Text   string
	}{status, text})
	w.Header().Set("Content-Type", typeHTML)
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body.String()) // it fails only if the client has gone
}

func isBrowser(r *http.Request) bool { return strings.Contains(r.Header.Get("Accept"), "text/html") }

// noteWrongPassword records a failed login, if the request has given a name and a password.
func (c *console) noteWrongPassword(r *http.Request) {
	name, _, ok := r.BasicAuth()
	if !ok {
		return
	}
	ctx := httpx.WithClient(r.Context(), r)
	addr := weft.CallerFrom(ctx).Addr
	skipped, ok := c.guesses.admit(addr)
	if !ok {
		return
	}
	text := "wrong name or password for the console"
	if skipped > 0 {
		text += fmt.Sprintf(" (%d earlier attempts were too many to record)", skipped)
	}
	if c.trail == nil {
		c.app.Logger().WarnContext(ctx, "weft: console: "+text, "name", redact.Clean(name, 100), "addr", addr)
		return
	}
	_, _ = c.trail.Login(ctx, name, func(context.Context) (weft.Caller, error) { // the request is refused in any case
		return weft.Caller{}, &weft.Error{Code: weft.Unauthenticated, Message: text}
	})
}

// guesses bound the records of wrong passwords, or a stranger could fill the journal, which stops audited calls.
type guesses struct {
	mu      sync.Mutex
	since   time.Time
	byAddr  map[netip.Addr]int
	total   int
	skipped int
}

const (
	guessesPerAddr = 10 // in a minute
	guessesInAll   = 100
)

// admit reports whether to record an attempt, and how many were not recorded since the last that was.
func (g *guesses) admit(addr netip.Addr) (skipped int, ok bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if time.Since(g.since) >= time.Minute {
		g.since, g.byAddr, g.total = time.Now(), map[netip.Addr]int{}, 0
	}
	if g.total == guessesInAll || g.byAddr[addr] == guessesPerAddr {
		g.skipped++
		return 0, false
	}
	g.total++
	g.byAddr[addr]++
	skipped, g.skipped = g.skipped, 0
	return skipped, true
}
