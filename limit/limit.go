// Package limit bounds how often something may happen.
//
//	//weft:limit count=5 per=1m by=ip
//	func (a *Accounts) doLogin(ctx context.Context, name, password string) (Token, error)
//
// At most count calls are admitted in any span of length per, over all nodes,
// and a client that has been idle for that long may use all of them at once.
// Refused calls do not count. While a shared store is down, each node enforces
// the limit by itself.
package limit

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"math"
	"strconv"
	"time"

	"github.com/weft/weft"
)

// By says whose calls are counted together.
type By int

// The ways to count.
const (
	// Global counts all callers' calls together.
	Global By = iota
	// IP counts each address, and each /64 of IPv6.
	IP
	// User counts each user who is logged in, and refuses anyone else.
	User
	// Tenant counts each tenant, and refuses a caller who has none.
	Tenant
)

// String returns the value as a directive spells it.
func (b By) String() string {
	if b < Global || b > Tenant {
		return strconv.Itoa(int(b))
	}
	return [...]string{"global", "ip", "user", "tenant"}[b]
}

// A Rule is a limit.
type Rule struct {
	// Name identifies the count on every node. Rules that differ only in Count share it.
	Name  string
	Count int
	Per   time.Duration
	By    By
}

func (r Rule) validate() error {
	switch {
	case r.Name == "":
		return errors.New("the rule has no name; give it one that no other has")
	case r.Count < 1 || r.Count > math.MaxInt32:
		return fmt.Errorf("count is %d; give a number from 1 to %d", r.Count, math.MaxInt32)
	case r.Per < time.Millisecond || r.Per > maxPer:
		return fmt.Errorf("per is %v; give a duration from 1ms to ten years", r.Per)
	case r.By < Global || r.By > Tenant:
		return fmt.Errorf("by is %d; use Global, IP, User or Tenant", r.By)
	}
	return nil
}

const maxPer = 3660 * 24 * time.Hour

// A Decision is the answer to one call.
type Decision struct {
	Allowed bool
	// Remaining is how many more would be admitted now.
	Remaining int
	// Reset is how long it is until the oldest call that counts stops counting.
	// After a refusal it is the time to wait.
	Reset time.Duration
}

// An ExceededError is that of a refused call. Its code is [weft.RateLimited].
type ExceededError struct {
	Rule  string // its name
	Count int
	Per   time.Duration
	// RetryAfter is zero if the call costs more than Count, so that no wait helps.
	RetryAfter time.Duration
}

// ErrExceeded is what every [*ExceededError] wraps.
var ErrExceeded error = &weft.Error{Code: weft.RateLimited, Message: "too many requests"}

func (e *ExceededError) Error() string {
	if e.RetryAfter == 0 {
		return fmt.Sprintf("too many requests: the limit is %d per %v, which is less than this costs", e.Count, e.Per)
	}
	return fmt.Sprintf("too many requests: the limit is %d per %v; retry in %v", e.Count, e.Per, e.RetryAfter.Round(time.Millisecond))
}

// Unwrap returns an error that is [ErrExceeded], and has the time for [weft.RetryAfter].
func (e *ExceededError) Unwrap() error {
	exceeded := *ErrExceeded.(*weft.Error) //nolint:errorlint // it is declared above
	exceeded.RetryAfter = e.RetryAfter
	return &exceeded
}

// A Limiter enforces one rule. It is safe for concurrent use.
type Limiter struct {
	rule   Rule
	engine *engine
	id     string // of its counts, on every node
	hash   uint64 // of id

	app               *weft.App
	admitted, refused *weft.Counter
}

// New returns a Limiter that counts in the App's store.
func New(app *weft.App, rule Rule) (*Limiter, error) {
	l, err := newLimiter(app, rule, rule.Name)
	if err != nil {
		return nil, fmt.Errorf("limit %q: %w", rule.Name, err)
	}
	return l, nil
}

// newLimiter takes the name of the count in the store.
func newLimiter(app *weft.App, rule Rule, name string) (*Limiter, error) {
	e, err := engineOf(app)
	if err := errors.Join(err, rule.validate()); err != nil {
		return nil, err
	}
	id := fmt.Sprintf("%q %d %d ", name, rule.Per, rule.By)
	calls := func(c string) *weft.Counter {
		return app.Counter(weft.Series{Metric: "limit.calls", Of: rule.Name, Case: c})
	}
	return &Limiter{rule, e, id, maphash.String(e.seed, id), app, calls("admitted"), calls("refused")}, nil
}

// Rule returns the rule that l enforces.
func (l *Limiter) Rule() Rule { return l.rule }

// Allow counts a call, or refuses it with an [*ExceededError]. A key that is not
// empty gives it a count of its own, within the caller's tenant.
func (l *Limiter) Allow(ctx context.Context, key string) (Decision, error) {
	return l.Take(ctx, key, Charge{Cost: 1, Count: l.rule.Count})
}

// A Charge is what one call takes from a limit.
type Charge struct {
	// Cost is how many calls it counts as. It takes all of that, or none. Zero is always admitted.
	Cost int
	// Count takes the place of the rule's, as from the tenant's plan. What was used stays used.
	Count int
}

// Take is [Limiter.Allow] for a call that has its own cost, or its own count.
func (l *Limiter) Take(ctx context.Context, key string, c Charge) (Decision, error) {
	var buf [128]byte
	return l.allow(ctx, append(buf[:0], key...), key != "", c)
}

// allow appends the caller to subject, which holds the key. A template's key
// counts as one even if it is empty.
func (l *Limiter) allow(ctx context.Context, subject []byte, keyed bool, c Charge) (d Decision, err error) {
	if l.rule.By != Global {
		if subject, err = l.appendClient(ctx, subject, keyed); err != nil {
			return Decision{}, err
		}
	} else if keyed {
		tenant := weft.Tenant(ctx)
		subject = appendLength(append(subject, tenant...), len(tenant))
	}
	switch c.Count = min(c.Count, math.MaxInt32); {
	case c.Cost < 0:
		return d, weft.Wrap(weft.Invalid, "", fmt.Errorf("limit: the cost is %d, and must not be negative", c.Cost))
	case c.Cost == 0:
		d.Allowed = true
	case c.Cost <= c.Count:
		d, err = l.engine.take(ctx, l, subject, c)
	}
	if d.Allowed {
		l.admitted.Add(1)
	} else if err == nil {
		l.refused.Add(1)
		err = &ExceededError{Rule: l.rule.Name, Count: c.Count, Per: l.rule.Per, RetryAfter: d.Reset}
		l.app.Report(ctx, weft.Event{Name: "limit.refused", Of: l.rule.Name, Err: err})
	}
	return d, err
}
