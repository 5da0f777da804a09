package redisstore

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/redis/rueidis"
)

var errReplica = errors.New("the server is a replica; connect to its master, or to a Sentinel")

// A master is a node that accepts writes.
type master struct {
	rueidis.Client
	replicationID string // which a promotion or a restart changes
}

var errNoReplicationID = errors.New("its INFO replication has no master_replid, by which a failover is noticed; " +
	"use Redis 6.2 or later or Valkey, and bypass any proxy")

// answeringMasters returns the masters that answer, and the errors of the nodes
// that do not. Outside a Cluster it is an error that the one node is a replica.
func (s *server) answeringMasters(ctx context.Context) (masters []master, errs error) {
	var mu sync.Mutex
	var nodes sync.WaitGroup
	for _, node := range s.client.Nodes() {
		nodes.Go(func() {
			reply := s.ask(ctx, node, node.B().Info().Section("replication").Build())
			info, err := reply.ToString()
			id := infoField(info, "master_replid")
			mu.Lock()
			defer mu.Unlock()
			switch {
			case id != "" && strings.Contains(info, "role:master"):
				masters = append(masters, master{node, id})
			case strings.Contains(info, "role:slave") && !s.isCluster():
				err = errReplica
			case err == nil && id == "":
				err = errNoReplicationID
			}
			errs = errors.Join(errs, err)
		})
	}
	nodes.Wait()
	return masters, errs
}

// allMasters fails if one does not answer, or is so new that the client does not
// know it yet. A replica that is down does not matter.
func (s *server) allMasters(ctx context.Context) ([]rueidis.Client, error) {
	if !s.isCluster() {
		return []rueidis.Client{s.client}, nil
	}
	masters, nodesErr := s.answeringMasters(ctx)
	all, owners := make([]rueidis.Client, len(masters)), map[string]bool{}
	for i, m := range masters { // as news of a slot's move takes time to spread
		all[i] = m.Client
		if err := s.addOwners(ctx, m, owners); err != nil {
			return nil, err
		}
	}
	if len(masters) == 0 || len(masters) < len(owners) {
		return nil, errors.Join(fmt.Errorf("only %d of the Cluster's masters are known and answer", len(masters)), nodesErr)
	}
	return all, nil
}

// addOwners adds the ids of the nodes that have slots, as far as one node knows.
func (s *server) addOwners(ctx context.Context, node rueidis.Client, owners map[string]bool) error {
	reply := s.ask(ctx, node, node.B().ClusterSlots().Build())
	spans, err := reply.ToArray()
	for _, span := range spans {
		// A span is its first and last slot, then its master: a host, a port and an id.
		if fields, _ := span.ToArray(); len(fields) > 2 {
			if owner, _ := fields[2].ToArray(); len(owner) > 2 {
				owners[text(&owner[2])] = true
			}
		}
	}
	return err
}
