package main

import (
	"context"
	"sync/atomic"

	rediscache "github.com/go-redis/cache/v9"
	"github.com/redis/go-redis/v9"

	"github.com/weft/weft/store/redisstore"
)

const redisCallers = 64

//weft:cache ttl="{cacheTTL}" local=false
func (*cached) doRemoteProvinces(_ context.Context, country int64) ([]province, error) {
	return loadProvinces(country), nil
}

func setUpRedisHit(r *rig) (work, work, error) {
	server, err := r.redis()
	if err != nil {
		return nil, nil, err
	}
	client := redis.NewClient(&redis.Options{Addr: server.Addr()})
	r.onClose(client.Close)
	peer := rediscache.New(&rediscache.Options{Redis: client})

	c := &cached{}
	err = r.start(redisstore.Use(server.URL()), c.weave)
	return provincesGetter(c.RemoteProvinces).apart(), goRedisProvinces(peer).apart(), err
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
