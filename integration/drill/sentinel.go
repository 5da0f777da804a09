package main

import (
	"net"

	"github.com/weft/weft/integration/servers"
)

const (
	// sentinelNode finds Redis through Sentinel, which knows each server by that node's
	// link to it. The other nodes have the endpoint.
	sentinelNode = 0
	masterSet    = "drill"
	// never keeps Sentinel from acting on the faults that are not failovers.
	never = "3600000"
)

func (f *fleet) startSentinelAndEndpoint() (func(*node) ([]string, error), error) {
	master, err := f.startRedis()
	if err != nil {
		return nil, err
	}
	if f.redis, err = startEndpoint(master); err != nil {
		return nil, err
	}
	f.own(f.redis.Close)
	return func(n *node) (_ []string, err error) {
		target := f.redis.listener.Addr().String()
		if n.number == sentinelNode {
			target = master.Addr()
		}
		if n.redis, err = f.startProxy(target); err != nil {
			return nil, err
		}
		url := "redis://" + n.redis.Addr()
		if n.number == sentinelNode {
			url, err = f.startSentinel(n.redis)
		}
		return []string{"-redis", url}, err
	}, nil
}

// startSentinel has a Sentinel watch the master behind link, and returns the URL for a node.
func (f *fleet) startSentinel(link *servers.Proxy) (url string, err error) {
	if f.sentinel, err = f.startRedis("--sentinel"); err != nil {
		return "", err
	}
	return f.sentinel.URL() + "?master_set=" + masterSet, tell(f.sentinel,
		[]string{"SENTINEL", "DEBUG", "INFO-PERIOD", "500"}, // to find a new replica in less than ten seconds
		[]string{"SENTINEL", "MONITOR", masterSet, "127.0.0.1", port(link), "1"},
		downAfter(never))
}

// failOver kills the master, and waits for Sentinel to promote a replica that has missed its last writes.
func failOver(f *fleet, _ *node, hold func()) error {
	master, n := f.redis.master.Load(), f.nodes[sentinelNode]
	replica, err := f.startRedis()
	if err != nil {
		return err
	}
	replication, err := f.startProxy(master.Addr())
	if err != nil {
		return err
	}
	link, err := f.startProxy(replica.Addr())
	if err != nil {
		return err
	}
	if err := tell(replica, []string{"CONFIG", "SET", "replica-announce-port", port(link)}, []string{"REPLICAOF", "127.0.0.1", port(replication)}); err != nil {
		return err
	}
	if err := f.sentinel.Await("master-link-status\nok\nmaster-host\n127.0.0.1\nmaster-port\n"+port(replication), "SENTINEL", "REPLICAS", masterSet); err != nil {
		return err
	}
	replication.Hang()
	hold()
	master.Kill()
	replication.Refuse()
	n.redis.Refuse() // for good, as the master's port may become another's
	if err := tell(f.sentinel, downAfter("1000")); err != nil {
		return err
	}
	if err := f.sentinel.Await("\n"+port(link), "SENTINEL", "GET-MASTER-ADDR-BY-NAME", masterSet); err != nil {
		return err
	}
	n.redis = link
	f.redis.master.Store(replica)
	return tell(f.sentinel, downAfter(never))
}

func downAfter(milliseconds string) []string {
	return []string{"SENTINEL", "SET", masterSet, "down-after-milliseconds", milliseconds}
}

func tell(server *servers.Redis, commands ...[]string) error {
	for _, command := range commands {
		if _, err := server.Do(command...); err != nil {
			return err
		}
	}
	return nil
}

func port(p *servers.Proxy) string {
	_, port, _ := net.SplitHostPort(p.Addr()) // a listener's address has one
	return port
}
