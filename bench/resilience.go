package main

import (
	"context"

	"github.com/weft/weft/store/memstore"
)

func resilienceCases() []benchCase {
	return []benchCase{{name: "resilience", peer: "failsafe-go", goal: 2, ours: resilientCalls, theirs: failsafeCalls}}
}

type resilient struct{ weft resilientWeft }

//weft:retry
//weft:breaker
//weft:bulkhead max=100
//weft:timeout after=1s
func (*resilient) doNext(_ context.Context, id int64) (int64, error) { return id + 1, nil }

func resilientCalls(r *rig) (work, error) {
	woven := &resilient{}
	return nextWork(woven), r.start(memstore.Use(), woven.weave)
}
