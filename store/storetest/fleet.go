package storetest

import (
	"sync"
	"time"

	"github.com/weft/weft"
)

// clockSlack allows for a store's clock being coarser than the test's.
const clockSlack = 3 * time.Millisecond

// A fleet is the nodes that a test of a guard spreads its calls over.
type fleet struct {
	*service
	apps []*weft.App
}

// strangers returns a node of another service on the same store.
func (f fleet) strangers() fleet {
	s := f.stranger()
	return fleet{s, []*weft.App{s.node()}}
}

// A guardSuite holds tests that are the same for any number of nodes.
type guardSuite map[string]func(fleet)

func (tests guardSuite) onOneNode() suite {
	all := suite{}
	for name, test := range tests {
		all[name] = func(s *service) { test(fleet{s, []*weft.App{s.node()}}) }
	}
	return all
}

func (tests guardSuite) onTwoNodes() suite {
	all := suite{}
	for name, test := range tests {
		all["Nodes/"+name] = func(s *service) { test(fleet{s, []*weft.App{s.node(), s.node()}}) }
	}
	return all
}

// together makes n calls at once, and waits for them.
func together(n int, call func(i int)) {
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() { call(i) })
	}
	calls.Wait()
}
