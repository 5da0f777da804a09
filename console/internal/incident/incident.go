// Package incident remembers whom the guards have refused and how methods have failed, in
// bounded memory and without secrets. Calls that succeed never reach it.
package incident

import (
	"context"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
	"github.com/weft/weft/internal/redact"
	"github.com/weft/weft/vary"
)

const maxField = 128 // bytes

// A Log belongs to one node. The names of its guards and methods are those of the App's
// series, so there are only so many.
type Log struct {
	app     *weft.App
	node    string
	guards  sync.Map // Guard to *refusals
	methods sync.Map // full name to *failures
}

// Listen returns a Log of the App's events from now on.
func Listen(app *weft.App, node string) *Log {
	l := &Log{app: app, node: node}
	app.Listen(func(ctx context.Context, e weft.Event) {
		if kind, ok := strings.CutSuffix(e.Name, ".refused"); ok {
			entryOf(&l.guards, Guard{kind, e.Of}, func() *refusals { return &refusals{} }).add(l.callOf(ctx, e.Err))
		} else if e.Name == weft.EventFailed {
			l.addFailure(ctx, e)
		}
	})
	return l
}

func entryOf[K comparable, V any](m *sync.Map, key K, create func() *V) *V {
	entry, ok := m.Load(key)
	if !ok {
		entry, _ = m.LoadOrStore(key, create())
	}
	return entry.(*V)
}

// A Call is one that was refused, or that failed.
type Call struct {
	Time      time.Time  `json:"time"`
	Node      string     `json:"node"`
	Code      weft.Code  `json:"code"`
	User      string     `json:"user,omitempty"`
	UserName  string     `json:"user_name,omitempty"`
	Tenant    string     `json:"tenant,omitempty"`
	Addr      netip.Addr `json:"address,omitzero"`
	Route     string     `json:"route,omitempty"`
	RequestID string     `json:"request_id,omitempty"`
	Error     string     `json:"error,omitempty"` // of a failure
}

func (l *Log) callOf(ctx context.Context, err error) Call {
	c := weft.CallerFrom(vary.Ignore(ctx))
	return Call{
		Time: time.Now(), Node: l.node, Code: weft.CodeOf(err), Addr: c.Addr, Route: routeOf(ctx, c.Request),
		User: keep(c.User), UserName: keep(c.Name), Tenant: keep(c.Tenant), RequestID: keep(c.RequestID),
	}
}

// keep copies the text, which may be part of a large request.
func keep(text string) string { return strings.Clone(redact.Clean(text, maxField)) }

// word matches a segment of a path that is a name, and not a value.
var word = regexp.MustCompile(`^([A-Z]?[a-z_.-]*([A-Z][a-z_.-]+)*|v\d)$`)

// routeOf prefers the route's pattern. A path may hold a token, so only its words are kept.
func routeOf(ctx context.Context, r *weft.Request) string {
	const longestWord = 24
	if r == nil {
		return ""
	}
	if x := httpx.From(vary.Ignore(ctx)); x != nil {
		if pattern := x.Pattern(); strings.Contains(pattern, " ") {
			return keep(pattern)
		} else if strings.Contains(pattern, "{") {
			return keep(r.Method + " " + pattern)
		}
	}
	segments := strings.Split(r.Path[:min(len(r.Path), maxField)], "/")
	for i, segment := range segments {
		if isService := strings.Contains(segment, ".") && i == 1; len(segment) > longestWord && !isService || !word.MatchString(segment) {
			segments[i] = "*"
		}
	}
	return keep(r.Method + " " + strings.Join(segments, "/"))
}

// latest sorts calls, the latest first.
func latest(calls []Call) []Call {
	slices.SortStableFunc(calls, func(a, b Call) int { return b.Time.Compare(a.Time) })
	return calls
}

// push puts a call first, and drops the oldest past the bound.
func push(calls []Call, c Call, most int) []Call {
	return slices.Insert(calls[:min(len(calls), most-1)], 0, c)
}
