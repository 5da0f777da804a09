package redisstore

import (
	"context"
	"slices"
	"time"

	"github.com/redis/rueidis"

	"github.com/weft/weft/cache/driver"
)

// Stamps implements [driver.Stamper].
func (t *tier) Stamps(ctx context.Context, cacheName string, keys []string, keep time.Duration) ([]driver.Stamp, error) {
	if t.onReplica.Load() {
		return nil, errReplica
	}
	names := make([]string, len(keys), len(keys)+1)
	for i, key := range keys {
		names[i] = t.names(cacheName, driver.Ref{Key: key}).stamp
	}
	if keep == 0 {
		return t.readStamps(ctx, append(names, t.generationKey(cacheName)))
	}
	if !t.memory.spend(entryOverhead / 2 * len(keys)) {
		return nil, errNoRoom
	}
	calls := make([]call, len(keys), len(keys)+1)
	for i, name := range names {
		calls[i] = call{stampScript, []string{name}, []string{newToken(), millis(keep)}}
	}
	results, err := t.run(ctx, append(calls, t.generationCall(cacheName))...)
	if err != nil {
		return nil, err
	}
	generation, cleared, err := readGeneration(results[len(keys)])
	stamps := make([]driver.Stamp, len(keys))
	for i := 0; i < len(keys) && err == nil; i++ {
		var token string
		var quiet time.Duration
		token, quiet, err = readGeneration(results[i])
		stamps[i] = driver.Stamp{Token: token + generation, Quiet: min(quiet, cleared)}
	}
	return stamps, err
}

// readStamps takes the stamps' keys, and then the generation's.
func (t *tier) readStamps(ctx context.Context, names []string) ([]driver.Stamp, error) {
	keysPerGet := maxGet
	if t.isCluster() {
		keysPerGet = 1
	}
	var commands []rueidis.Completed
	for some := range slices.Chunk(names, keysPerGet) {
		commands = append(commands, t.client.B().Mget().Key(some...).Build())
	}
	var tokens []string
	for _, result := range t.send(ctx, t.client, len(names), commands) {
		values, err := result.ToArray()
		if err != nil {
			return nil, err
		}
		for i := range values {
			value := text(&values[i])
			tokens = append(tokens, value[:min(len(value), tokenSize)])
		}
	}
	if len(tokens) != len(names) {
		return nil, errReply
	}
	stamps, generation := make([]driver.Stamp, len(names)-1), tokens[len(names)-1]
	for i := range stamps {
		if tokens[i] != "" && generation != "" {
			stamps[i].Token = tokens[i] + generation
		}
	}
	return stamps, nil
}
