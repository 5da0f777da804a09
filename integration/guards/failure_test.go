package guards

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/limit"
)

const timeout = 500 * time.Millisecond

// behindProxy returns a node that the proxy can cut off, and one that it cannot.
func behindProxy(t *testing.T, timeout time.Duration) (_ *servers.Redis, _ *servers.Proxy, near, far node) {
	t.Parallel()
	redis := servertest.Redis(t)
	proxy := servertest.Proxy(t, redis.Addr())
	return redis, proxy, newNode(t, redis.URL(), patience), newNode(t, redis.URLVia(proxy.Addr()), timeout)
}

func TestInAHangEachNodeLimitsByItselfAndDedupeRefuses(t *testing.T) {
	_, proxy, near, far := behindProxy(t, timeout)
	is(t, far.allow("k"), nil)
	proxy.Hang()
	far.admits("k", 2)
	is(t, far.submit("k"), weft.Unavailable)

	// Redis now gets the request that was given up.
	proxy.Restore()
	is(t, far.submitOnceAnswered("k"), nil)
	is(t, near.submit("k"), dedupe.ErrDuplicate)
	i := 0
	eventually(t, "the count is shared again", func() bool {
		i++
		near.admits(strconv.Itoa(i), 3)
		return errors.Is(far.allow(strconv.Itoa(i)), limit.ErrExceeded)
	})
}

func TestCrowdBehindAHangIsRefusedAndLeavesNoRecord(t *testing.T) {
	_, proxy, near, far := behindProxy(t, timeout)
	is(t, far.submitOnceAnswered("loads the script"), nil)
	proxy.Hang()
	const keys = 20
	var crowd sync.WaitGroup
	for i := range 1500 { // several batches
		crowd.Go(func() {
			if err := far.submit(strconv.Itoa(i % keys)); !errors.Is(err, weft.Unavailable) {
				t.Errorf("got %v", err)
			}
		})
	}
	crowd.Wait()
	proxy.Restore()
	for i := range keys {
		is(t, far.submitOnceAnswered(strconv.Itoa(i)), nil)
		is(t, near.submit(strconv.Itoa(i)), dedupe.ErrDuplicate)
	}
}

func TestLostReplyDoesNotMakeACallerItsOwnDuplicate(t *testing.T) {
	redis, proxy, near, far := behindProxy(t, patience)
	is(t, errors.Join(far.allow("loads the script"), far.submit("loads the script")), nil)
	for pattern, call := range map[string]func(string) error{"*:dedupe1:*": far.submit, "*:limit1:*": far.allow} {
		eventually(t, "the node is connected", func() bool { return !errors.Is(far.submit("loads the script"), weft.Unavailable) })
		before, result := do(t, redis, "KEYS", pattern), make(chan error)
		proxy.Delay(500 * time.Millisecond)
		go func() { result <- call("k") }()
		eventually(t, "the request has arrived", func() bool { return len(do(t, redis, "KEYS", pattern)) > len(before) })
		proxy.Restore()
		proxy.Cut()
		is(t, <-result, nil)
	}
	near.admits("k", 2)
	is(t, near.submit("k"), dedupe.ErrDuplicate)
}

func TestSuccessInAnOutageIsRecordedAfterIt(t *testing.T) {
	_, proxy, near, far := behindProxy(t, patience)
	is(t, far.guard.Do(ann, dedupe.Submission{Key: "k"}, func(context.Context) error { proxy.Refuse(); return nil }), nil)
	is(t, near.submit("k"), dedupe.ErrInProgress)
	proxy.Restore()
	var err error
	eventually(t, "the attempt has ended", func() bool { err = near.submit("k"); return !errors.Is(err, dedupe.ErrInProgress) })
	is(t, err, dedupe.ErrDuplicate)
}

func TestFullRedisRefusesSubmissionsAndLeavesLimitsToEachNode(t *testing.T) {
	redis, _, near, _ := behindProxy(t, patience)
	is(t, near.submit("first"), nil)
	do(t, redis, "CONFIG", "SET", "maxmemory", "1")
	near.admits("k", 3)
	is(t, near.submit("second"), weft.Unavailable)
	is(t, near.submit("first"), dedupe.ErrDuplicate)
}

// Calls that are made together reach Redis in one script.
func TestFullRedisRefusesOnlyTheNewRecordsOfABatch(t *testing.T) {
	redis, _, near, _ := behindProxy(t, patience)
	var attempts [100]*dedupe.Attempt
	for i := range attempts {
		var err error
		attempts[i], _, err = near.guard.Begin(ann, dedupe.Submission{Key: strconv.Itoa(i)})
		is(t, err, nil)
	}
	is(t, near.submit("first"), nil)
	do(t, redis, "CONFIG", "SET", "maxmemory", "1")
	var callers sync.WaitGroup
	for i, attempt := range attempts {
		callers.Go(func() { attempt.Fail(ann) })
		for key, want := range map[string]error{"new" + strconv.Itoa(i): weft.Unavailable, "first": dedupe.ErrDuplicate} {
			callers.Go(func() {
				if err := near.submit(key); !errors.Is(err, want) {
					t.Errorf("%s: got %v, want %v", key, err, want)
				}
			})
		}
	}
	callers.Wait()
	if keys := strings.Fields(do(t, redis, "KEYS", "*:dedupe*")); len(keys) != 1 {
		t.Errorf("%d records are left, want 1", len(keys))
	}
}

func TestHungMasterHoldsUpNoRecordOnTheOthers(t *testing.T) {
	t.Parallel()
	cluster := servertest.Keep(servers.StartCluster())(t)
	n := newNode(t, cluster.URL(), patience)
	is(t, n.submit("healthy"), nil)
	healthy, _, err := cluster.Find("*:dedupe*")
	is(t, err, nil)
	other := cluster.Nodes[(slices.Index(cluster.Nodes, healthy)+1)%len(cluster.Nodes)]
	do(t, other, "CLIENT", "PAUSE", "60000", "WRITE")

	var crowd sync.WaitGroup
	for i := range 30 {
		crowd.Go(func() {
			if err := n.submit(strconv.Itoa(i)); err != nil { // so the others did not wait for its timeout
				t.Error(err)
			}
		})
		if err := n.submit("healthy"); !errors.Is(err, dedupe.ErrDuplicate) {
			t.Errorf("got %v from a healthy master", err)
			break
		}
	}
	do(t, other, "CLIENT", "UNPAUSE")
	crowd.Wait()
}

func TestSentinelIsNotFloodedWhileItHasNoMaster(t *testing.T) {
	t.Parallel()
	s := servertest.Keep(servers.StartSentinel())(t)
	n := newNode(t, s.URL(), patience)
	connections := func() (n int) {
		_, after, _ := strings.Cut(do(t, s.Watcher, "INFO", "stats"), "total_connections_received:")
		_, err := fmt.Sscan(after, &n)
		is(t, err, nil)
		return n
	}
	before, began := connections(), time.Now()
	s.Replica.Kill()
	s.Master.Kill()
	is(t, n.submit("k"), weft.Unavailable)
	time.Sleep(3 * time.Second) // in which a flood would show
	asked := 0                  // each count is a connection too
	others := func() int { asked++; return connections() - before - asked }
	eventually(t, "the node has asked Sentinel again", func() bool { return others() > 0 })
	if got, most := others(), 4+int(4*time.Since(began).Seconds()); got > most {
		t.Errorf("it got %d connections, want at most %d", got, most)
	}
}
