package main

import (
	"math/rand/v2"
	"net"
	"syscall"
	"time"

	"github.com/weft/weft/integration/servers"
)

// A hazard is a kind of fault. It does its harm, calls hold, and undoes it.
type hazard struct {
	name    string
	oneNode bool
	effects effect
	inflict func(f *fleet, n *node, hold func()) error
}

var hazards = []hazard{
	{"node killed", true, noNode, endNode(syscall.SIGKILL)},
	{"node restarted", true, noNode, endNode(syscall.SIGTERM)},
	{"node frozen", true, noNode | noRedis, freezeNode}, // its timeouts pass meanwhile
	{"Redis restarted", false, noRedis, func(f *fleet, _ *node, hold func()) error { return restart(f.redis.master.Load(), hold) }},
	{"Redis killed", false, noRedis | redisForgets, killRedis},
	{"Redis hung", false, noRedis, hangRedis},
	{"Redis failed over", false, noRedis | redisForgets, failOver},
	{"PostgreSQL restarted", false, noDatabase, func(f *fleet, _ *node, hold func()) error { return restart(f.postgres, hold) }},
	{"link to Redis cut", true, noRedis, onLink(redisLink, (*servers.Proxy).Refuse)},
	{"link to Redis hung", true, noRedis, onLink(redisLink, (*servers.Proxy).Hang)},
	{"link to PostgreSQL cut", true, noDatabase, onLink(databaseLink, (*servers.Proxy).Refuse)},
	{"link to PostgreSQL hung", true, noDatabase, onLink(databaseLink, (*servers.Proxy).Hang)},
}

// A step is a planned fault, and the quiet after it.
type step struct {
	hazard
	node        int
	hold, quiet time.Duration
}

// plan deals the hazards as from a deck, so that all come before any comes again.
// No fault outlasts the sweep's lease.
func plan(seed uint64, length time.Duration) (steps []step) {
	random := rand.New(rand.NewPCG(seed, 0))
	between := func(lo, hi time.Duration) time.Duration { return lo + time.Duration(random.Int64N(int64(hi-lo))) }
	for {
		for _, i := range random.Perm(len(hazards)) {
			if length <= 0 {
				return steps
			}
			s := step{hazards[i], random.IntN(nodeCount), between(time.Second, 3500*time.Millisecond), between(recovery, 2*recovery)}
			steps, length = append(steps, s), length-s.hold-s.quiet
		}
	}
}

func endNode(signal syscall.Signal) func(*fleet, *node, func()) error {
	return func(_ *fleet, n *node, hold func()) error {
		if err := n.end(signal); err != nil {
			return err
		}
		hold()
		return n.start()
	}
}

func freezeNode(_ *fleet, n *node, hold func()) error {
	if err := n.process.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	hold()
	return n.process.Signal(syscall.SIGCONT)
}

type restartable interface {
	Stop() error
	Start() error
}

func restart(server restartable, hold func()) error {
	if err := server.Stop(); err != nil {
		return err
	}
	hold()
	return server.Start()
}

// killRedis brings it back from a snapshot that is out of date.
func killRedis(f *fleet, _ *node, hold func()) error {
	master := f.redis.master.Load()
	if _, err := master.Do("SAVE"); err != nil {
		return err
	}
	hold()
	master.Kill()
	return master.Start()
}

func hangRedis(f *fleet, _ *node, hold func()) error {
	for _, n := range f.nodes {
		n.redis.Hang()
		defer n.redis.Restore()
	}
	hold()
	return nil
}

// failOver promotes a replica that has missed the master's last writes.
func failOver(f *fleet, _ *node, hold func()) error {
	master := f.redis.master.Load()
	replica, err := f.startRedis()
	if err != nil {
		return err
	}
	link, err := f.startProxy(master.Addr())
	if err != nil {
		return err
	}
	host, port, err := net.SplitHostPort(link.Addr())
	if err != nil {
		return err
	}
	if _, err := replica.Do("REPLICAOF", host, port); err != nil {
		return err
	}
	if err := replica.Await("master_link_status:up", "INFO", "replication"); err != nil {
		return err
	}
	link.Hang()
	hold()
	if _, err := replica.Do("REPLICAOF", "NO", "ONE"); err != nil {
		return err
	}
	f.redis.master.Store(replica)
	master.Kill()
	return nil
}

func redisLink(n *node) *servers.Proxy    { return n.redis }
func databaseLink(n *node) *servers.Proxy { return n.database }

func onLink(link func(*node) *servers.Proxy, harm func(*servers.Proxy)) func(*fleet, *node, func()) error {
	return func(_ *fleet, n *node, hold func()) error {
		harm(link(n))
		hold()
		link(n).Restore()
		return nil
	}
}
