package main

import (
	"context"
	"sync/atomic"

	rediscache "github.com/go-redis/cache/v9"
)

const redisCallers = 64

//weft:cache ttl="{cacheTTL}" local=false
func (*cached) doRemoteProvinces(_ context.Context, country int64) ([]province, error) {
	return loadProvinces(country), nil
}

func wovenRedisHits(r *rig) (work, error) {
	c := &cached{}
	return provincesGetter(c.RemoteProvinces).apart(), store(overRedis).start(r, c.weave)
}

func goRedisHits(r *rig) (work, error) {
	client, err := r.pipelined()
	return goRedisProvinces(rediscache.New(&rediscache.Options{Redis: client})).apart(), err
}

// apart gives each caller ids of its own. Callers in step on one id would have
// their reads merged, and Redis would see few of them.
func (get provincesGetter) apart() work {
	const each = idCount / redisCallers
	var callers atomic.Int64
	return func(ctx context.Context, n int) error {
		return get.round(ctx, n, firstID+callers.Add(1)%redisCallers*each, each)
	}
}
