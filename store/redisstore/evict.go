package redisstore

import (
	"context"
	"time"

	"github.com/weft/weft/cache/driver"
)

func (t *tier) evictCalls(e driver.Eviction, token string) (calls []call) {
	args := []string{token, millis(tombstone)}
	if e.All {
		calls = append(calls, call{evictScript, []string{t.generationKey(e.Cache)}, []string{token}})
	}
	for _, key := range e.Keys {
		calls = append(calls, call{evictScript, []string{t.names(e.Cache, driver.Ref{Key: key}).stamp}, args})
	}
	for _, name := range e.Plain {
		calls = append(calls, call{evictScript, []string{t.names(e.Cache, driver.Ref{Plain: name}).stamp, name}, args})
	}
	return calls
}

// Evict implements [driver.Store]. It tells the other nodes last, or one of them could refill its
// memory from an entry that is about to be evicted.
func (t *tier) Evict(ctx context.Context, e driver.Eviction) error {
	if _, err := t.run(ctx, t.evictCalls(e, newToken())...); err != nil {
		return err
	}
	for _, pattern := range e.Patterns {
		if err := t.sweep(ctx, pattern); err != nil {
			return err
		}
	}
	_, err := t.announce(ctx, e)
	return err
}

func (t *tier) Replace(ctx context.Context, e driver.Eviction) (string, time.Duration, error) {
	token := newToken() // every stamp gets it, so the ticket fits any of them
	results, err := t.run(ctx, append(t.evictCalls(e, token), t.generationCall(e.Cache))...)
	if err != nil {
		return "", 0, err
	}
	last := len(results) - 1
	generation, quiet, err := readGeneration(results[last])
	if err != nil {
		return "", 0, err
	}
	var mentions []string
	for _, result := range results[:last] {
		micros, _ := result.AsInt64()
		quiet = min(quiet, quietFor(micros))
		// A stamp without a time proves nothing, as Redis may have dropped the one that had it.
		if micros < 0 && len(e.Keys) > 0 {
			mentions = mentionsOf(e.Cache, e.Keys[0])
		}
	}
	announced, err := t.announce(ctx, e, mentions...)
	if mentions != nil {
		quiet = min(quiet, announced)
	}
	return token + generation, quiet, err
}
