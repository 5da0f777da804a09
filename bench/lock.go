package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/bsm/redislock"
)

func lockCases() []benchCase {
	return []benchCase{{name: "lock-redis", peer: "bsm/redislock", goal: 2, callers: redisCallers, ours: wovenLocks, theirs: peerLocks}}
}

type locked struct{ weft lockedWeft }

//weft:lock name="{name}"
func (*locked) doRun(_ context.Context, name string) error { return nil }

// uncontended gives each caller a lock of its own, so that every call acquires and releases.
func uncontended(side string, run func(ctx context.Context, name string) error) work {
	var started atomic.Int64
	return func(ctx context.Context, n int) error {
		name := fmt.Sprint(side, "-", started.Add(1))
		for range laps(ctx, n) {
			if err := run(ctx, name); err != nil {
				return err
			}
		}
		return nil
	}
}

func wovenLocks(r *rig) (work, error) {
	l := &locked{}
	return uncontended("weft", l.Run), store(overRedis).start(r, l.weave)
}

func peerLocks(r *rig) (work, error) {
	client, err := r.pipelined()
	peer := redislock.New(client)
	return uncontended("peer", func(ctx context.Context, name string) error {
		held, err := peer.Obtain(ctx, name, 30*time.Second, nil)
		if err != nil {
			return err
		}
		return held.Release(ctx)
	}), err
}
