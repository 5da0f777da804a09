package main

import (
	"context"
	"strconv"
	"time"

	rediscache "github.com/go-redis/cache/v9"
	"github.com/maypok86/otter/v2"
	"github.com/viccon/sturdyc"

	"github.com/weft/weft"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/store/redisstore"
)

const (
	cacheTTL = 10 * time.Minute
	idCount  = 1024 // each side goes round this many ids
	firstID  = 100_000
)

func cacheCases() []benchCase {
	memory, tiered := store(inMemory), store(overRedis)
	return []benchCase{
		{name: "cache-miss", peer: "sturdyc", goal: 1, ours: wovenMisses, theirs: sturdycMisses},
		{name: "cache-flat", peer: "sturdyc", goal: 2, ours: memory.users, theirs: sturdycUsers},
		{name: "cache-flat-otter", peer: "otter", goal: 1, ours: memory.users, theirs: otterUsers},
		{name: "cache-aside", peer: "rueidisaside", goal: 2, ours: tiered.users, theirs: asideUsers},
		{name: "cache-redis", peer: "go-redis/cache", goal: 2, callers: redisCallers, ours: wovenRedisHits, theirs: goRedisHits},
		{name: "cache-slice", peer: "go-redis/cache TinyLFU", goal: 15, ours: memory.provinces, theirs: tinyLFUProvinces},
	}
}

// A store sets up where weft's side keeps its state.
type store func(*rig) (weft.Option, error)

func inMemory(*rig) (weft.Option, error) { return memstore.Use(), nil }

func overRedis(r *rig) (weft.Option, error) {
	server, err := r.redis()
	if err != nil {
		return nil, err
	}
	return redisstore.Use(server.URL()), nil
}

func (s store) start(r *rig, weave weaver) error {
	option, err := s(r)
	if err == nil {
		err = r.start(option, weave)
	}
	return err
}

type user struct {
	ID, Dept    int64
	Name, Email string
	Active      bool
}

type province struct {
	Code, Country       int64
	Name, English, Kind string
}

func loadUser(id int64) user { return user{id, 7, "Ann", "ann@example.com", true} }

func loadProvinces(country int64) []province {
	provinces := make([]province, 34)
	for i := range provinces {
		provinces[i] = province{110000 + 10000*int64(i), country, "黑龙江省", "Heilongjiang", "province"}
	}
	return provinces
}

type cached struct{ weft cachedWeft }

//weft:cache ttl="{cacheTTL}"
func (*cached) doUser(_ context.Context, id int64) (user, error) { return loadUser(id), nil }

//weft:cache ttl="{cacheTTL}"
func (*cached) doProvinces(_ context.Context, country int64) ([]province, error) {
	return loadProvinces(country), nil
}

type (
	userGetter      func(context.Context, int64) (user, error)
	provincesGetter func(context.Context, int64) ([]province, error)
)

func (get userGetter) work(ctx context.Context, n int) error {
	for i := range laps(ctx, n) {
		id := firstID + i%idCount
		if u, err := get(ctx, id); u.ID != id {
			return wrongResult(id, err)
		}
	}
	return nil
}

func (get provincesGetter) work(ctx context.Context, n int) error {
	return get.round(ctx, n, firstID, idCount)
}

// round makes n calls, going round count ids from first.
func (get provincesGetter) round(ctx context.Context, n int, first, count int64) error {
	for i := range laps(ctx, n) {
		id := first + i%count
		if list, err := get(ctx, id); len(list) != 34 || list[33].Country != id {
			return wrongResult(id, err)
		}
	}
	return nil
}

func (s store) users(r *rig) (work, error) {
	c := &cached{}
	return userGetter(c.User).work, s.start(r, c.weave)
}

func newSturdyc(capacity int) *sturdyc.Client[user] {
	return sturdyc.New[user](capacity, 10, cacheTTL, 10, sturdyc.WithNoContinuousEvictions())
}

// sturdycUsers tries Get first, with a key on the stack: GetOrFetch allocates
// its key and closures even on a hit.
func sturdycUsers(*rig) (work, error) {
	client := newSturdyc(100_000)
	return userGetter(func(ctx context.Context, id int64) (user, error) {
		var digits [20]byte
		if u, ok := client.Get(string(strconv.AppendInt(digits[:0], id, 10))); ok {
			return u, nil
		}
		return fetchUser(ctx, client, id)
	}).work, nil
}

func fetchUser(ctx context.Context, client *sturdyc.Client[user], id int64) (user, error) {
	return client.GetOrFetch(ctx, strconv.FormatInt(id, 10), func(context.Context) (user, error) { return loadUser(id), nil })
}

func otterUsers(r *rig) (work, error) {
	c := otter.Must(&otter.Options[int64, user]{MaximumSize: 100_000, ExpiryCalculator: otter.ExpiryWriting[int64, user](cacheTTL)})
	r.onClose(func() error { c.StopAllGoroutines(); return nil })
	load := otter.LoaderFunc[int64, user](func(_ context.Context, id int64) (user, error) { return loadUser(id), nil })
	return userGetter(func(ctx context.Context, id int64) (user, error) { return c.Get(ctx, id, load) }).work, nil
}

func (s store) provinces(r *rig) (work, error) {
	c := &cached{}
	return provincesGetter(c.Provinces).work, s.start(r, c.weave)
}

func tinyLFUProvinces(*rig) (work, error) {
	return goRedisProvinces(rediscache.New(&rediscache.Options{LocalCache: rediscache.NewTinyLFU(100_000, cacheTTL)})).work, nil
}

func goRedisProvinces(c *rediscache.Cache) provincesGetter {
	return func(ctx context.Context, country int64) (list []province, err error) {
		err = c.Once(&rediscache.Item{
			Ctx: ctx, Key: "provinces:" + strconv.FormatInt(country, 10), Value: &list, TTL: cacheTTL,
			Do: func(*rediscache.Item) (any, error) { return loadProvinces(country), nil },
		})
		return list, err
	}
}
