package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/bsm/redislock"
	"github.com/redis/go-redis/v9"

	"github.com/weft/weft/store/redisstore"
)

func lockCases() []benchCase {
	return []benchCase{{name: "lock-redis", peer: "bsm/redislock", goal: 1.5, callers: redisCallers, setUp: setUpRedisLock}}
}

type locked struct{ weft lockedWeft }

//weft:lock name="{name}"
func (*locked) doRun(_ context.Context, name string) error { return nil }

// uncontended gives each caller a lock of its own, so that every call acquires and releases.
func uncontended(side string, run func(ctx context.Context, name string) error) work {
	var started atomic.Int64
	return func(ctx context.Context, n int) error {
		name := fmt.Sprint(side, "-", started.Add(1))
		for range n {
			if err := run(ctx, name); err != nil {
				return err
			}
		}
		return nil
	}
}

func setUpRedisLock(r *rig) (work, work, error) {
	server, err := r.redis()
	if err != nil {
		return nil, nil, err
	}
	l := &locked{}
	if err := r.start(redisstore.Use(server.URL()), l.weave); err != nil {
		return nil, nil, err
	}
	client := redis.NewClient(&redis.Options{Addr: server.Addr()})
	r.onClose(client.Close)
	peer := redislock.New(client)
	return uncontended("weft", l.Run), uncontended("peer", func(ctx context.Context, name string) error {
		held, err := peer.Obtain(ctx, name, 30*time.Second, nil)
		if err != nil {
			return err
		}
		return held.Release(ctx)
	}), nil
}
