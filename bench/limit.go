package main

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/go-redis/redis_rate/v10"
	"github.com/sethvargo/go-limiter/memorystore"
	ulule "github.com/ulule/limiter/v3"
	ululeredis "github.com/ulule/limiter/v3/drivers/store/redis"

	"github.com/weft/weft/limit"
	"github.com/weft/weft/store/memstore"
)

// Calls an hour: more than a run makes, and so few that a flood is refused.
const ample, scant = 100_000_000, 1

func limitCases() []benchCase {
	onRedis := func(name string, goal float64, t traffic) benchCase {
		return benchCase{name: name, peer: "faster of ulule, redis_rate", goal: goal, callers: redisCallers, ours: t.wovenOnRedis, theirs: t.fasterPeer}
	}
	return []benchCase{
		{name: "limit-local", peer: "sethvargo/go-limiter", goal: 0.95, ours: wovenLocalLimit, theirs: peerLocalLimit},
		onRedis("limit-spread", 2.5, traffic{idCount, ample}),
		onRedis("limit-hot", 4, traffic{1, ample}),
		onRedis("limit-flood", 50, traffic{idCount, scant}),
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
		rest := own
		for range laps(ctx, n) {
			if ok, err := admit(ctx, rest[0]); err != nil || ok != (t.count == ample) {
				return errors.Join(fmt.Errorf("wrong decision for %s", rest[0]), err)
			}
			if rest = rest[1:]; len(rest) == 0 {
				rest = own
			}
		}
		return nil
	}, nil
}

func wovenLocalLimit(r *rig) (work, error) {
	l := &limited{}
	if err := r.start(memstore.Use(), l.weave); err != nil {
		return nil, err
	}
	return traffic{idCount, ample}.through(woven(l.Ample), 1)
}

func peerLocalLimit(r *rig) (work, error) {
	store, err := memorystore.New(&memorystore.Config{Tokens: ample, Interval: time.Hour})
	if err != nil {
		return nil, err
	}
	r.onClose(func() error { return store.Close(context.Background()) })
	return traffic{idCount, ample}.through(func(ctx context.Context, client string) (bool, error) {
		_, _, _, ok, err := store.Take(ctx, client)
		return ok, err
	}, 1)
}

func (t traffic) wovenOnRedis(r *rig) (work, error) {
	l := &limited{}
	if err := store(overRedis).start(r, l.weave); err != nil {
		return nil, err
	}
	if t.count == scant {
		return t.through(woven(l.Scant), redisCallers)
	}
	return t.through(woven(l.Ample), redisCallers)
}

// fasterPeer races the two peers.
func (t traffic) fasterPeer(r *rig) (work, error) {
	client, err := r.pipelined()
	if err != nil {
		return nil, err
	}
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

	race := benchCase{
		callers: redisCallers,
		ours:    func(*rig) (work, error) { return first, firstErr },
		theirs:  func(*rig) (work, error) { return second, secondErr },
	}
	result, err := race.measure(plan{rounds: 5, span: 40 * time.Millisecond, warmUp: idCount})
	if result.ratio < 1 {
		return second, err
	}
	return first, err
}
