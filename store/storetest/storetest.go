// Package storetest checks that a store behaves as weft's directives need.
//
//	func TestStore(t *testing.T) {
//		storetest.Cache(t, mystore.Use(url))
//		storetest.SharedCache(t, mystore.Use(url)) // if nodes share it
//	}
//
// The option is applied to many Apps. Each test's Apps have a name of their own,
// so the store need not be empty, and its keys are left to expire. The tests use
// the real clock, and run in parallel.
//
// A node does without a store that is slow to answer, and then loads what it has cached.
// So a test that was slow and found such a miss is tried again. A wrong value fails at once.
package storetest

import (
	"context"
	"crypto/rand"
	"log/slog"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft"
)

const (
	// clockSlack allows for a store's clock being coarser than the test's.
	clockSlack = 3 * time.Millisecond
	// staleBound is how long a node may serve what another has evicted. A node
	// that has not heard from the store for so long stops using its memory.
	staleBound = time.Second
	// maxTries bounds how often a slow test runs.
	maxTries = 10
)

// A suite maps the names of behaviours to their tests.
type suite map[string]func(*fleet)

// A layout is how many nodes a test spreads its calls over.
type layout int

const (
	oneNode layout = iota
	twoNodes
)

func (tests suite) run(t *testing.T, store weft.Option, nodes layout) {
	t.Helper()
	for name, test := range tests {
		if nodes == twoNodes {
			name = "Nodes/" + name
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for try, again := 1, true; again; try++ {
				again = false
				t.Run("try", func(t *testing.T) {
					defer func() { again = t.Skipped() }()
					f := newFleet(t, "storetest-"+rand.Text()[:12], store, nodes)
					f.mayRepeat = try < maxTries
					test(f)
				})
			}
		})
	}
}

// A fleet is one test's Apps, which have one name and one store.
type fleet struct {
	*testing.T
	name      string
	store     weft.Option
	a, b      *weft.App // the same one if the store is not shared
	began     time.Time
	mayRepeat bool
}

func newFleet(t *testing.T, name string, store weft.Option, nodes layout) *fleet {
	t.Helper()
	f := &fleet{T: t, name: name, store: store, began: time.Now()}
	f.a = f.node()
	if f.b = f.a; nodes == twoNodes {
		f.b = f.node()
	}
	return f
}

// node returns another App of the service, which stops with the test.
func (f *fleet) node() *weft.App {
	f.Helper()
	logger := weft.WithLogger(slog.New(slog.NewTextHandler(f.Output(), nil)))
	app, err := weft.New(f.name, logger, f.store)
	f.must(err)
	f.Cleanup(func() {
		if err := app.Stop(context.Background()); err != nil {
			f.Error(err)
		}
	})
	f.must(app.Start(f.Context()))
	return app
}

// stranger returns a node of another service on the same store.
func (f *fleet) stranger() *fleet { return newFleet(f.T, f.name+"-other", f.store, oneNode) }

// as returns the context of a tenant's user. Either may be empty.
func (f *fleet) as(tenant, user string) context.Context {
	return weft.WithCaller(f.Context(), weft.Caller{Tenant: tenant, User: user})
}

func (f *fleet) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func equal[T any](f *fleet, what string, got, want T) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// equalUnlessSlow is for what holds only while the store answers promptly, such as
// a hit. If it does not hold and the test has been slow, the test is tried again.
func equalUnlessSlow[T any](f *fleet, what string, got, want T) {
	f.Helper()
	if age := time.Since(f.began); f.mayRepeat && age >= staleBound && !reflect.DeepEqual(got, want) {
		f.Skipf("%s: got %+v after %v, want %+v; trying again", what, got, age, want)
	}
	equal(f, what, got, want)
}

// together makes n calls at once, and waits for them.
func together(n int, call func(i int)) {
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() { call(i) })
	}
	calls.Wait()
}
