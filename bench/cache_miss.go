package main

import (
	"context"
	"errors"
	"runtime/debug"

	"github.com/weft/weft"
	"github.com/weft/weft/store/memstore"
)

// missBytes bounds weft's side of cache-miss, low enough to fill in a moment.
const missBytes = 4 << 20

func wovenMisses(r *rig) (work, error) {
	entries, err := entriesThatFit()
	if err != nil {
		return nil, err
	}
	c := &cached{}
	if err := r.start(memstore.Use(memstore.CacheBytes(missBytes)), c.weave); err != nil {
		return nil, err
	}
	return userGetter(c.User).whenFull(entries)
}

func sturdycMisses(*rig) (work, error) {
	entries, err := entriesThatFit()
	if err != nil {
		return nil, err
	}
	client := newSturdyc(entries)
	return userGetter(func(ctx context.Context, id int64) (user, error) { return fetchUser(ctx, client, id) }).whenFull(entries)
}

// whenFull returns misses for a cache of so many entries, once it has turned
// them over, so that every call that is timed pays for an eviction.
func (get userGetter) whenFull(entries int) (work, error) {
	w := get.misses()
	return w, w(context.Background(), 3*entries)
}

// misses is work for one caller that never asks for an id twice.
func (get userGetter) misses() work {
	id := int64(firstID)
	return func(ctx context.Context, n int) error {
		for range laps(ctx, n) {
			id++
			if u, err := get(ctx, id); u.ID != id {
				return wrongResult(id, err)
			}
		}
		return nil
	}
}

// entriesThatFit finds how many users weft holds in missBytes, because the
// peer's bound is a count.
func entriesThatFit() (entries int, err error) {
	defer debug.FreeOSMemory() // or the trial would count in the side's footprint
	r, c := &rig{}, &cached{}
	defer func() { err = errors.Join(err, r.close()) }()
	var app *weft.App
	keepApp := func(a *weft.App, _ ...weft.WeaveOption) error { app = a; return nil }
	if err := r.start(weft.Options(memstore.Use(memstore.CacheBytes(missBytes)), weft.WithMetrics()), c.weave, keepApp); err != nil {
		return 0, err
	}
	const leastEntryBytes = 64
	if err := userGetter(c.User).misses()(context.Background(), missBytes/leastEntryBytes); err != nil {
		return 0, err
	}
	for _, reading := range app.Readings() {
		if reading.Metric == "cache.entries" {
			entries += int(reading.Value)
		}
	}
	if entries == 0 {
		return 0, errors.New("the gauge cache.entries shows no entries")
	}
	return entries, nil
}
