// Package dedupe keeps a submission that is made twice from running twice.
//
//	//weft:dedupe within=5s
//	func (o *Orders) doPlace(ctx context.Context, cart Cart) (Order, error)
//
// A duplicate is refused while the first attempt runs, however long that takes, and
// for the window after it has succeeded. A failed attempt can be retried at once,
// unless it has or may have written something.
//
// The App's store is asked first. An attempt that runs a transaction also claims its key
// there, so the database decides even if the store has lost its records.
//
// Both see only digests, and results that are encrypted with a key which only the same
// submission gives.
package dedupe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/receipt"
	"github.com/weft/weft/txn"
)

const (
	defaultWithin = 5 * time.Second
	// MaxResultBytes is the size of the largest result that is kept for
	// replay. The duplicate of a larger one is refused.
	MaxResultBytes = 1 << 20
)

var (
	// ErrDuplicate refuses a duplicate.
	ErrDuplicate error = &weft.Error{Code: weft.Conflict, Message: "this was submitted already"}
	// ErrInProgress refuses a duplicate whose first attempt is still running. It is also an [ErrDuplicate].
	ErrInProgress error = &weft.Error{Code: weft.Conflict, Message: "this is still being processed", Cause: ErrDuplicate}
	// ErrKeyReused refuses a submission that has another's key and a different fingerprint.
	ErrKeyReused error = &weft.Error{Code: weft.Invalid, Message: "this key was used for a different request"}
	// ErrEmptyKey refuses a submission without a key, which would be the duplicate of all others.
	ErrEmptyKey error = &weft.Error{Code: weft.Invalid, Message: "the key of this submission is empty"}
	// ErrTooMany refuses a client that has filled more than its share of a store that is nearly full.
	ErrTooMany error = &weft.Error{Code: weft.RateLimited, Message: "too many of your submissions are on record; try later"}

	errNoTenant = errors.New("dedupe: by=tenant, and the caller has no tenant; set it with weft.WithCaller")
	errNoCaller = errors.New("dedupe: the caller has neither a user nor an address, and would be mistaken for others; " +
		"serve the request through package web, call weft.WithCaller, or name a key without replay")
)

// Config sets up a [Guard].
type Config struct {
	// Name keeps its submissions apart from other guards', on every node.
	Name string
	// Within is how long a success is remembered. Default: 5s.
	Within time.Duration
	// Transactional promises that the work does nothing before its transaction, which may
	// write. It then runs while the store is down, as a method with //weft:tx does.
	Transactional bool
}

// A Guard remembers submissions. It is safe for concurrent use.
type Guard struct {
	engine        *engine
	name          string
	within        time.Duration
	method        *txn.Method // nil unless it is a directive's
	transactional bool
	shares        shares

	admitted, refused, replayed *weft.Counter
}

// New returns a Guard that uses the App's store.
func New(app *weft.App, c Config) (*Guard, error) {
	g, err := newGuard(app, c)
	if err != nil {
		return nil, fmt.Errorf("dedupe: %q: %w", c.Name, err)
	}
	g.checkStoreAtStart()
	return g, nil
}

func newGuard(app *weft.App, c Config) (*Guard, error) {
	var err error
	e, ok := weft.Lookup[*engine](app, "")
	if !ok {
		err = errors.New("the app has no store for duplicates; pass memstore.Use(), sqlstore.Use(config) or redisstore.Use(url) to weft.New")
	}
	if c.Name == "" {
		err = errors.Join(err, errors.New("the guard has no name; give it one that no other has"))
	}
	if c.Within < 0 {
		err = errors.Join(err, fmt.Errorf("within is %v; give a positive duration", c.Within))
	}
	submissions := func(outcome string) *weft.Counter {
		return app.Counter(weft.Series{Metric: "dedupe.submissions", Of: c.Name, Case: outcome})
	}
	return &Guard{
		engine: e, name: c.Name, within: cmp.Or(c.Within, defaultWithin), transactional: c.Transactional,
		admitted: submissions("admitted"), refused: submissions("refused"), replayed: submissions("replayed"),
	}, err
}

func (g *Guard) checkStoreAtStart() {
	if checker, ok := g.engine.store.(Checker); ok && !g.transactional {
		g.engine.app.AddCheck("dedupe's store", checker.Check)
	}
}

// A Submission says what makes two calls duplicates. Calls in different partitions,
// such as tenants, never are.
type Submission struct {
	// Key is equal for duplicates. It must not be blank.
	Key string
	// Fingerprint is the content that goes with a key which the client chose.
	Fingerprint string
	// AnyCaller makes different callers' submissions duplicates too. By default they
	// are told apart by user or, if nobody is logged in, by address.
	AnyCaller bool
}

// Do calls fn, unless the submission is a duplicate.
func (g *Guard) Do(ctx context.Context, s Submission, fn func(context.Context) error) error {
	return g.run(ctx, submission{Submission: s}, nil, nil, fn)
}

// Begin admits a submission, for callers that end the attempt themselves, as middleware does. For a
// new submission it returns an Attempt, which must be ended. For a duplicate it returns the first
// attempt's result, or an error if there is none.
func (g *Guard) Begin(ctx context.Context, s Submission) (_ *Attempt, result []byte, _ error) {
	return g.begin(ctx, submission{Submission: s})
}

func (g *Guard) begin(ctx context.Context, s submission) (_ *Attempt, result []byte, _ error) {
	if strings.TrimSpace(s.Key) == "" {
		return nil, nil, ErrEmptyKey
	}
	id, err := identify(ctx, g.name, s)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, nil, err
	}
	a := &Attempt{guard: g, submission: s, id: id, key: receipt.Key{Name: id.key, Window: g.within}}
	owner, found, err := a.admit(ctx)
	switch {
	case err != nil:
		return nil, nil, err
	case found == "":
		return a, nil, nil
	}
	result, err = owner.read(found, s)
	g.countDuplicate(ctx, err)
	return nil, result, err
}

func (g *Guard) countDuplicate(ctx context.Context, refusal error) {
	if refusal != nil {
		g.refused.Add(1)
		g.engine.app.Report(ctx, weft.Event{Name: "dedupe.refused", Of: g.name, Err: refusal})
	} else {
		g.replayed.Add(1)
		txn.NoteReplay(ctx, g.method)
	}
}
