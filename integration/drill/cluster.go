package main

import (
	"slices"

	"github.com/weft/weft/integration/servers"
)

// A shard is one of a Cluster's masters, and its replica.
type shard struct{ master, replica *servers.Redis }

func (f *fleet) startCluster() (func(*node) ([]string, error), error) {
	cluster, err := servers.StartCluster()
	if err != nil {
		return nil, err
	}
	f.own(cluster.Close)
	for _, master := range slices.Clone(cluster.Nodes) {
		replica, err := cluster.AddReplica(master)
		if err != nil {
			return nil, err
		}
		f.shards = append(f.shards, shard{master, replica})
	}
	url := cluster.URL() + "?addr=" + cluster.Nodes[1].Addr()
	return func(*node) ([]string, error) { return []string{"-redis", url}, nil }, nil
}

// promote kills the next master, and promotes its replica, which has missed its last writes.
// The old master comes back as the new one's replica.
func promote(f *fleet, _ *node, hold func()) error {
	s := f.shards[0]
	f.shards = append(f.shards[1:], shard{s.replica, s.master})
	if err := tell(s.replica, []string{"CONFIG", "SET", "masterauth", "wrong"}, []string{"CLIENT", "KILL", "TYPE", "master"}); err != nil {
		return err
	}
	hold()
	s.master.Kill()
	if err := tell(s.replica, []string{"CLUSTER", "FAILOVER", "TAKEOVER"}, []string{"CONFIG", "SET", "masterauth", ""}); err != nil {
		return err
	}
	if err := s.master.Start(); err != nil {
		return err
	}
	return s.master.Await("master_link_status:up", "INFO", "replication")
}
