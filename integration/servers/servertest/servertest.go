// Package servertest gives tests real servers.
//
//	var shared servertest.Shared
//
//	func TestMain(m *testing.M) {
//		defer shared.Close()
//		m.Run()
//	}
//
//	func TestRowsAreKept(t *testing.T) {
//		shared.Each(t, func(t *testing.T, s servers.Server) {
//			db := servertest.Database(t, s)
//
// A test whose server is not installed is skipped. It fails instead if CI or
// WEFT_REQUIRE_SERVERS is set.
package servertest

import (
	"errors"
	"io"
	"log"
	"os"
	"sync"
	"testing"

	"github.com/weft/weft/integration/servers"
)

// Shared holds the servers of one test binary, each started when first needed.
// The zero value is ready. A test that stops a server uses [Start] instead.
type Shared struct {
	servers sync.Map // name to the function that starts it once
	mu      sync.Mutex
	started []io.Closer
}

func share[S io.Closer](t testing.TB, s *Shared, name string, start func() (S, error)) S {
	t.Helper()
	once, _ := s.servers.LoadOrStore(name, sync.OnceValues(func() (S, error) {
		server, err := start()
		if err == nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.started = append(s.started, server)
		}
		return server, err
	}))
	server, err := once.(func() (S, error))()
	check(t, err)
	return server
}

// Server returns the shared server of a kind.
func (s *Shared) Server(t testing.TB, kind servers.Kind) servers.Server {
	t.Helper()
	return share(t, s, string(kind), func() (servers.Server, error) { return servers.Start(kind, servers.Options{}) })
}

// Each runs a subtest for each kind of database, one after another unless they
// call t.Parallel.
func (s *Shared) Each(t *testing.T, test func(*testing.T, servers.Server)) {
	t.Helper()
	for _, kind := range servers.Kinds() {
		t.Run(string(kind), func(t *testing.T) { test(t, s.Server(t, kind)) })
	}
}

// Close ends the servers. TestMain defers it.
func (s *Shared) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, server := range s.started {
		if err := server.Close(); err != nil {
			log.Print(err)
		}
	}
}

// Start returns a server for this test alone.
func Start(t testing.TB, kind servers.Kind) servers.Server {
	t.Helper()
	return Keep(servers.Start(kind, servers.Options{}))(t)
}

// Replica returns a replica of a PostgreSQL server, for this test alone.
func Replica(t testing.TB, primary servers.Server) *servers.Replica {
	t.Helper()
	return Keep(servers.StartReplica(primary))(t)
}

// Database returns an empty database.
func Database(t testing.TB, s servers.Server) *servers.Database {
	t.Helper()
	return Keep(s.NewDatabase())(t)
}

// Proxy returns a proxy for the server at the given address.
func Proxy(t testing.TB, target string) *servers.Proxy {
	t.Helper()
	return Keep(servers.StartProxy(target))(t)
}

// Keep checks the result of opening something, and closes it with the test:
//
//	second := servertest.Keep(db.Reopen())(t)
func Keep[C io.Closer](c C, err error) func(testing.TB) C {
	return func(t testing.TB) C {
		t.Helper()
		check(t, err)
		t.Cleanup(func() {
			if err := c.Close(); err != nil {
				t.Error(err)
			}
		})
		return c
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, servers.ErrNotInstalled) && os.Getenv("CI") == "" && os.Getenv("WEFT_REQUIRE_SERVERS") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
}
