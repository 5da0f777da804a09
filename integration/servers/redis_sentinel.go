package servers

import (
	"errors"
	"fmt"
)

const masterSet = "weft"

// A Sentinel is a Redis master, its replica, and one Sentinel that watches them.
type Sentinel struct {
	Master, Replica *Redis // as they were at the start
	Watcher         *Redis
	// Link carries replication. While it hangs, the replica misses what the master accepts.
	Link *Proxy
}

// StartSentinel starts the three, and waits until a failover is possible.
func StartSentinel() (*Sentinel, error) {
	s := new(Sentinel)
	if err := s.form(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Sentinel) form() (err error) {
	if s.Master, err = StartRedis("--repl-diskless-sync", "no"); err != nil {
		return err
	}
	if s.Link, err = StartProxy(s.Master.Addr()); err != nil {
		return err
	}
	link := s.Link.Addr()[len("127.0.0.1:"):]
	if s.Replica, err = startRedis("replicaof 127.0.0.1 " + link + "\n"); err != nil {
		return err
	}
	if err := s.Replica.Await("master_link_status:up", "INFO", "replication"); err != nil {
		return err
	}
	// Sentinel points a replica past the proxy only after failover-timeout, three minutes.
	config := fmt.Sprintf("sentinel monitor %[1]s 127.0.0.1 %[2]s 1\nsentinel down-after-milliseconds %[1]s 1000\n", masterSet, s.Master.port)
	if s.Watcher, err = startRedis(config, "--sentinel"); err != nil {
		return err
	}
	return s.Watcher.Await("master-link-status\nok", "SENTINEL", "REPLICAS", masterSet)
}

// URL returns the Sentinel's URL, with the name of the master set.
func (s *Sentinel) URL() string { return s.Watcher.URL() + "?master_set=" + masterSet }

// Failover kills the master, and waits until the Sentinel names the replica in its place.
func (s *Sentinel) Failover() error {
	s.Master.Kill()
	s.Link.Refuse()
	return s.Watcher.Await("\n"+s.Replica.port, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", masterSet)
}

// Close ends all three and deletes their data.
func (s *Sentinel) Close() error {
	err := closeAll(s.Watcher, s.Replica, s.Master)
	if s.Link != nil {
		err = errors.Join(err, s.Link.Close())
	}
	return err
}
