package servers

import (
	"errors"
	"strconv"
)

// A Cluster is a Redis Cluster of three masters.
type Cluster struct{ Nodes []*Redis }

// StartCluster starts a Cluster, and waits until every slot is served. The
// arguments are as for [StartRedis].
func StartCluster(args ...string) (*Cluster, error) {
	c := new(Cluster)
	if err := c.form(args); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Cluster) form(args []string) error {
	const masters, slots = 3, 16384
	for i := range masters {
		bus, err := freePort()
		if err != nil {
			return err
		}
		node, err := startRedis("cluster-enabled yes\ncluster-port "+bus+"\n", args...)
		if err != nil {
			return err
		}
		c.Nodes = append(c.Nodes, node)
		commands := [][]string{
			{"CLUSTER", "SET-CONFIG-EPOCH", strconv.Itoa(i + 1)},
			{"CLUSTER", "ADDSLOTSRANGE", strconv.Itoa(i * slots / masters), strconv.Itoa((i+1)*slots/masters - 1)},
		}
		for _, command := range commands {
			if _, err := node.Do(command...); err != nil {
				return err
			}
		}
		for _, earlier := range c.Nodes[:i] {
			if _, err := earlier.Do("CLUSTER", "MEET", "127.0.0.1", node.port, bus); err != nil {
				return err
			}
		}
	}
	for _, node := range c.Nodes {
		if err := node.Await("cluster_state:ok", "CLUSTER", "INFO"); err != nil {
			return err
		}
	}
	return nil
}

// URL returns the first node's URL, from which a client finds the others.
func (c *Cluster) URL() string { return c.Nodes[0].URL() }

// Close ends the nodes and deletes their data.
func (c *Cluster) Close() error { return closeAll(c.Nodes...) }
