package console

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/console/internal/peers"
)

// A view makes one page from the report of the nodes that it covers.
type view struct {
	*console
	report
}

func (v *view) value(metric, of, kind string) count {
	return count(v.Readings.Find(weft.Series{Metric: metric, Of: of, Case: kind}).Value)
}

// A coverage says which nodes there are, and which of them a page covers.
type coverage struct {
	Nodes []node `json:"nodes,omitempty"`
	// Error says why the other nodes are not known.
	Error  string `json:"nodes_error,omitempty"`
	Chosen string `json:"-"` // the id that node= names, or "" for all
}

type node struct {
	peers.Node
	This     bool `json:"this"`     // it serves the page
	Included bool `json:"included"` // in the figures
	Silent   bool `json:"silent"`   // it was asked, and has not answered
}

// Only returns the name of the node whose figures the page has, or "" if it has those of several.
func (c coverage) Only() string {
	included := slices.DeleteFunc(slices.Clone(c.Nodes), func(n node) bool { return !n.Included })
	if len(included) != 1 {
		return ""
	}
	return included[0].Name
}

// chooses returns a function that reports whether node= covers a node.
func (c *console) chooses(query url.Values) func(peers.Node) bool {
	chosen := typed(query, "node")
	if isName(chosen, "this") {
		chosen = c.monitor.peers.Self.ID
	}
	return func(n peers.Node) bool { return chosen == "" || isName(chosen, n.ID) || n.Name == chosen }
}

// gather adds up the reports of all nodes, or takes that of the one that node= names.
func (c *console) gather(ctx context.Context, p page, query url.Values) (sum report, covered coverage, _ error) {
	self, name, chosen := c.monitor.peers.Self, "", typed(query, "node")
	if p.Section != "" {
		name = query.Get("name")
	}
	wanted := c.chooses(query)
	replies, err := c.monitor.peers.Ask(ctx, topicOf(p, name), wanted)
	covered = coverage{Nodes: []node{{Node: self, This: true, Included: wanted(self)}}, Error: errorText(err)}
	if wanted(self) {
		sum = p.report(c.monitor, ctx, name)
	}
	for _, reply := range replies {
		var other report
		n := node{Node: reply.Node, Included: reply.Decode(&other) == nil}
		if n.Silent = wanted(n.Node) && !n.Included; n.Included {
			sum.add(other)
		}
		covered.Nodes = append(covered.Nodes, n)
	}
	slices.SortFunc(covered.Nodes, func(a, b node) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	if chosen == "" {
		return sum, covered, nil
	}
	switch i := slices.IndexFunc(covered.Nodes, func(n node) bool { return n.Included }); {
	case i >= 0:
		covered.Chosen = covered.Nodes[i].ID
		return sum, covered, nil
	case err != nil || slices.ContainsFunc(covered.Nodes, func(n node) bool { return n.Silent }):
		return sum, covered, weft.Errorf(weft.Unavailable, "that node does not answer; try again, or choose another")
	default:
		return sum, covered, weft.Errorf(weft.NotFound, "there is no node %.100q; it may have stopped, so choose another", chosen)
	}
}
