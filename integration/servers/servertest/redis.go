package servertest

import (
	"testing"

	"github.com/weft/weft/integration/servers"
)

// Redis returns the shared standalone Redis. Apps with different names share nothing in it.
func (s *Shared) Redis(t testing.TB) *servers.Redis {
	t.Helper()
	return share(t, s, "redis", func() (*servers.Redis, error) { return servers.StartRedis() })
}

// Cluster returns the shared Redis Cluster.
func (s *Shared) Cluster(t testing.TB) *servers.Cluster {
	t.Helper()
	return share(t, s, "redis cluster", func() (*servers.Cluster, error) { return servers.StartCluster() })
}

// Redis returns a standalone Redis for this test alone.
func Redis(t testing.TB, args ...string) *servers.Redis {
	t.Helper()
	return Keep(servers.StartRedis(args...))(t)
}

// Sentinel returns a master, a replica and a Sentinel for this test alone.
func Sentinel(t testing.TB) *servers.Sentinel {
	t.Helper()
	return Keep(servers.StartSentinel())(t)
}
