package redisstore

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/redis/rueidis"

	"github.com/weft/weft/cache"
)

// tombstone is how long a stamp remembers an eviction, for puts that overlap it.
const tombstone = time.Minute

// quietFor reads a script's microseconds since an eviction, or -1 for none.
func quietFor(micros int64) time.Duration {
	if micros < 0 {
		return tombstone
	}
	return time.Duration(micros) * time.Microsecond
}

func (t *tier) evictCalls(e cache.Eviction, token string) (calls []call) {
	args := []string{token, millis(tombstone)}
	if e.All {
		calls = append(calls, call{t.evict, []string{t.generationKey(e.Cache)}, []string{token}})
	}
	for _, key := range e.Keys {
		calls = append(calls, call{t.evict, []string{t.names(e.Cache, cache.Ref{Key: key}).stamp}, args})
	}
	for _, name := range e.Plain {
		calls = append(calls, call{t.evict, []string{t.names(e.Cache, cache.Ref{Plain: name}).stamp, name}, args})
	}
	return calls
}

// Evict announces last, or a follower could refill from what is about to go.
func (t *tier) Evict(ctx context.Context, e cache.Eviction) error {
	if _, err := t.run(ctx, t.evictCalls(e, newToken())...); err != nil {
		return err
	}
	for _, pattern := range e.Patterns {
		if err := t.sweep(ctx, pattern, t.isOwn); err != nil {
			return err
		}
	}
	return t.record(ctx, e)
}

func (t *tier) Replace(ctx context.Context, e cache.Eviction, _ cache.Ref) (string, time.Duration, error) {
	token := newToken() // every stamp gets it, so the ticket fits whichever is the ref's
	results, err := t.run(ctx, append(t.evictCalls(e, token), t.generationCall(e.Cache))...)
	if err != nil {
		return "", 0, err
	}
	last := len(results) - 1
	generation, quiet, err := readGeneration(results[last])
	if err != nil {
		return "", 0, err
	}
	for _, result := range results[:last] {
		micros, _ := result.AsInt64()
		quiet = min(quiet, quietFor(micros))
	}
	return token + generation, quiet, t.record(ctx, e)
}

// isOwn tells weft's keys, which a handler's short prefix may match too.
func (s *server) isOwn(key string) bool { return strings.HasPrefix(key, s.prefix) }

// sweep deletes the keys that fit a pattern and are not to be spared. Others write
// a handler's keys too, so only a scan finds all.
func (s *server) sweep(ctx context.Context, p cache.Pattern, spare func(string) bool) error {
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`)
	match := literal.Replace(p.Prefix) + "*" + literal.Replace(p.Suffix)
	for _, client := range s.client.Nodes() {
		node := server{client: client, timeout: s.timeout}
		for page := (rueidis.ScanEntry{}); ; {
			results, err := node.do(ctx, client.B().Scan().Cursor(page.Cursor).Match(match).Count(2000).Build())
			if err == nil {
				page, err = results[0].AsScanEntry()
			}
			if err == nil {
				err = s.unlink(ctx, slices.DeleteFunc(page.Elements, spare))
			}
			if err != nil {
				return err
			}
			if page.Cursor == 0 {
				break
			}
		}
	}
	return nil
}

// unlink names one key in each command, as they may be in different slots.
func (s *server) unlink(ctx context.Context, keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	commands := make([]rueidis.Completed, len(keys))
	for i, key := range keys {
		commands[i] = s.client.B().Unlink().Key(key).Build()
	}
	_, err := s.do(ctx, commands...)
	return err
}
