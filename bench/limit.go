package main

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/go-redis/redis_rate/v10"
	"github.com/redis/go-redis/v9"
	"github.com/sethvargo/go-limiter/memorystore"
	ulule "github.com/ulule/limiter/v3"
	ululeredis "github.com/ulule/limiter/v3/drivers/store/redis"

	"github.com/weft/weft/limit"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/store/redisstore"
)

// Calls an hour: more than a run makes, and so few that a flood is refused.
const ample, scant = 100_000_000, 1

func limitCases() []benchCase {
	const peer = "faster of ulule, redis_rate"
	return []benchCase{
		{name: "limit-local", peer: "sethvargo/go-limiter", goal: 1, setUp: setUpLocalLimit},
		{name: "limit-spread", peer: peer, goal: 2, callers: redisCallers, setUp: traffic{idCount, ample}.overRedis},
		{name: "limit-hot", peer: peer, goal: 4, callers: redisCallers, setUp: traffic{1, ample}.overRedis},
		{name: "limit-flood", peer: peer, goal: 50, callers: redisCallers, setUp: traffic{idCount, scant}.overRedis},
	}
}

type limited struct{ weft limitedWeft }

//weft:limit count="{ample}" per=1h key="{client}"
func (*limited) doAmple(_ context.Context, client string) error { return nil }

//weft:limit count="{scant}" per=1h key="{client}"
func (*limited) doScant(_ context.Context, client string) error { return nil }

// An admitter reports whether a client's call is admitted.
type admitter func(ctx context.Context, client string) (bool, error)

func woven(method func(context.Context, string) error) admitter {
	return func(ctx context.Context, client string) (bool, error) {
		err := method(ctx, client)
		if err != nil && errors.Is(err, limit.ErrExceeded) {
			return false, nil
		}
		return err == nil, err
	}
}

// traffic comes from some clients, who may each make count calls an hour.
type traffic struct{ clients, count int }

// through gives each caller clients of its own, if there are enough. Callers in
// step on one client would have their calls merged.
func (t traffic) through(admit admitter, callers int) (work, error) {
	clients := make([]string, t.clients)
	for i := range clients {
		clients[i] = fmt.Sprintf("10.0.%d.%d", i/256, i%256)
		if ok, err := admit(context.Background(), clients[i]); !ok {
			return nil, errors.Join(errors.New("a first call was refused"), err)
		}
	}
	each := max(len(clients)/callers, 1)
	var started atomic.Int64
	return func(ctx context.Context, n int) error {
		own := clients[int(started.Add(1))*each%len(clients):][:each]
		for ; n > 0; n -= each {
			for _, client := range own[:min(n, each)] {
				if ok, err := admit(ctx, client); err != nil || ok != (t.count == ample) {
					return errors.Join(fmt.Errorf("wrong decision for %s", client), err)
				}
			}
		}
		return nil
	}, nil
}

func setUpLocalLimit(r *rig) (work, work, error) {
	l := &limited{}
	if err := r.start(memstore.Use(), l.weave); err != nil {
		return nil, nil, err
	}
	store, err := memorystore.New(&memorystore.Config{Tokens: ample, Interval: time.Hour})
	if err != nil {
		return nil, nil, err
	}
	r.onClose(func() error { return store.Close(context.Background()) })

	t := traffic{idCount, ample}
	ours, ourErr := t.through(woven(l.Ample), 1)
	peer, err := t.through(func(ctx context.Context, client string) (bool, error) {
		_, _, _, ok, err := store.Take(ctx, client)
		return ok, err
	}, 1)
	return ours, peer, errors.Join(ourErr, err)
}

func (t traffic) overRedis(r *rig) (work, work, error) {
	server, err := r.redis()
	if err != nil {
		return nil, nil, err
	}
	l := &limited{}
	if err := r.start(redisstore.Use(server.URL()), l.weave); err != nil {
		return nil, nil, err
	}
	method := l.Ample
	if t.count == scant {
		method = l.Scant
	}
	client := redis.NewClient(&redis.Options{Addr: server.Addr()})
	r.onClose(client.Close)

	ours, ourErr := t.through(woven(method), redisCallers)
	peer, err := t.fasterPeer(client)
	return ours, peer, errors.Join(ourErr, err)
}

// fasterPeer races the two peers.
func (t traffic) fasterPeer(client *redis.Client) (work, error) {
	store, err := ululeredis.NewStore(client)
	if err != nil {
		return nil, err
	}
	fixed := ulule.New(store, ulule.Rate{Period: time.Hour, Limit: int64(t.count)})
	first, firstErr := t.through(func(ctx context.Context, client string) (bool, error) {
		state, err := fixed.Get(ctx, client)
		return err == nil && !state.Reached, err
	}, redisCallers)
	leaky := redis_rate.NewLimiter(client)
	second, secondErr := t.through(func(ctx context.Context, client string) (bool, error) {
		result, err := leaky.Allow(ctx, client, redis_rate.PerHour(t.count))
		return err == nil && result.Allowed > 0, err
	}, redisCallers)

	race := benchCase{callers: redisCallers, setUp: func(*rig) (work, work, error) { return first, second, errors.Join(firstErr, secondErr) }}
	result, err := race.measure(plan{rounds: 5, span: 40 * time.Millisecond, warmUp: idCount})
	if result.ratio < 1 {
		return second, err
	}
	return first, err
}
