package datasource

import (
	"context"
	"slices"

	"github.com/weft/weft/internal/tasks"
	"github.com/weft/weft/vary"
)

// onPool runs an operation on the destination's replica, on the next if that
// turns out to be down, and on the primary if none is left.
//
// A result that others will be given comes from the primary: a lagging replica
// would bring back into a cache the very row that was just evicted from it.
func onPool[T any](ctx context.Context, to destination, run func(*pool) (T, error)) (T, error) {
	if to.source.isReplica() && (to.forCache || !vary.Watched(ctx)) {
		pools := *to.source.pools.Load()
		for range pools {
			p := pick(pools, to.turn)
			if p == nil {
				break
			}
			// Drivers spell "down" in many ways, so ask the replica itself.
			if result, err := run(p); err == nil || !p.probe(ctx) {
				return result, err
			}
		}
	}
	return run(to.source.primaryPool())
}

// pick returns the replica whose turn it is among those that are up, or nil.
func pick(pools []*pool, turn uint32) *pool {
	up := append(make([]*pool, 0, 8), pools...) // on the stack, as this runs for each statement
	up = slices.DeleteFunc(up, func(p *pool) bool { return p.down.Load() })
	if len(up) == 0 {
		return nil
	}
	return up[turn%uint32(len(up))]
}

func (p *pool) monitor(ctx context.Context) {
	for tasks.Sleep(ctx, probeEvery) {
		p.probe(ctx)
	}
}

// probe reports whether the replica is down, and notes it.
func (p *pool) probe(ctx context.Context) bool {
	err := p.ping(ctx)
	if ctx.Err() != nil {
		return false
	}
	switch wasDown := p.down.Swap(err != nil); {
	case err != nil && !wasDown:
		p.logger.WarnContext(ctx, "weft: a replica is down, and is skipped", "error", err)
	case err == nil && wasDown:
		p.logger.InfoContext(ctx, "weft: a replica is up again")
	}
	return err != nil
}
