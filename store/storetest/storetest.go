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
package storetest

import (
	"context"
	"crypto/rand"
	"log/slog"
	"reflect"
	"testing"

	"github.com/weft/weft"
)

// A service is one test's Apps, which have one name and one store.
type service struct {
	*testing.T
	name  string
	store weft.Option
}

// A suite maps the names of behaviours to their tests.
type suite map[string]func(*service)

func (tests suite) run(t *testing.T, store weft.Option) {
	t.Helper()
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(&service{t, "storetest-" + rand.Text()[:12], store})
		})
	}
}

// node returns another App of the service, which stops with the test.
func (s *service) node() *weft.App {
	s.Helper()
	logger := weft.WithLogger(slog.New(slog.NewTextHandler(s.Output(), nil)))
	app, err := weft.New(s.name, logger, s.store)
	s.must(err)
	s.Cleanup(func() {
		if err := app.Stop(context.Background()); err != nil {
			s.Error(err)
		}
	})
	s.must(app.Start(s.Context()))
	return app
}

// stranger returns another service on the same store.
func (s *service) stranger() *service { return &service{s.T, s.name + "-other", s.store} }

// as returns the context of a tenant's user. Either may be empty.
func (s *service) as(tenant, user string) context.Context {
	return weft.WithCaller(s.Context(), weft.Caller{Tenant: tenant, User: user})
}

func (s *service) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func equal[T any](s *service, what string, got, want T) {
	s.Helper()
	if !reflect.DeepEqual(got, want) {
		s.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}
