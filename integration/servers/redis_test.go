package servers_test

import (
	"strings"
	"testing"

	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
)

func wantReply(t *testing.T, r *servers.Redis, command, want string) {
	t.Helper()
	if got, err := r.Do(strings.Fields(command)...); got != want || err != nil {
		t.Fatalf("%s gives %q, %v; want %q", command, got, err, want)
	}
}

func TestRedisKeepsDataWhenStoppedButNotWhenKilled(t *testing.T) {
	t.Parallel()
	r := servertest.Redis(t, "--requirepass", "secret")
	wantReply(t, r, "SET a 1", "OK")
	must(t, r.Stop())
	must(t, r.Start())
	wantReply(t, r, "SET b 2", "OK")
	r.Kill()
	must(t, r.Start())
	wantReply(t, r, "KEYS *", "a")
}

func TestClusterServesEverySlot(t *testing.T) {
	t.Parallel()
	for _, node := range servertest.Keep(servers.StartCluster())(t).Nodes {
		must(t, node.Await("cluster_slots_ok:16384", "CLUSTER", "INFO"))
	}
}

func TestFailoverLosesWhatTheLinkHeldBack(t *testing.T) {
	t.Parallel()
	s := servertest.Sentinel(t)
	wantReply(t, s.Master, "SET a 1", "OK")
	must(t, s.Replica.Await("1", "GET", "a"))
	s.Link.Hang()
	wantReply(t, s.Master, "SET a 2", "OK")
	must(t, s.Failover())
	wantReply(t, s.Replica, "INCRBY a 10", "11")
}
