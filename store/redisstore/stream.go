package redisstore

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"time"

	"github.com/redis/rueidis"

	"github.com/weft/weft/cache/driver"
)

// Evictions reach other nodes through a stream rather than pub/sub. A read of it
// that returns proves that nothing has been missed, which silence on a
// subscription does not.

const (
	pageSize = 1000
	// maxNoticeKeys bounds a notice. One of more keys clears followers' local tiers.
	maxNoticeKeys = 10_000
	noticeField   = "v1"
)

type notice struct {
	Cache  []byte   `json:"cache"`
	Origin string   `json:"origin"`
	All    bool     `json:"all,omitempty"`
	Keys   [][]byte `json:"keys,omitempty"` // which need not be UTF-8
}

// announce tells the followers. Given what [mentionsOf] returns, it also reports for
// how long no earlier notice has evicted that key.
func (t *tier) announce(ctx context.Context, e driver.Eviction, mentions ...string) (quiet time.Duration, _ error) {
	n := notice{Cache: []byte(e.Cache), Origin: e.Origin, All: e.All || len(e.Keys) > maxNoticeKeys}
	if !n.All {
		for _, key := range e.Keys {
			n.Keys = append(n.Keys, []byte(key))
		}
	}
	data, _ := json.Marshal(n) // it has only bytes, text and a boolean
	results, _ := t.run(ctx, call{announceScript, []string{t.streamKey()}, append([]string{noticeField, string(data)}, mentions...)})
	micros, err := results[0].AsInt64()
	return quietFor(micros), err
}

// mentionsOf returns the JSON by which a notice names a cache, a key, and all keys.
func mentionsOf(cacheName, key string) []string {
	quote := func(s string) string { return `"` + base64.StdEncoding.EncodeToString([]byte(s)) + `"` }
	return []string{`"cache":` + quote(cacheName), quote(key), `"all":true`}
}

func (t *tier) Follow(ctx context.Context, cursor string) (driver.Changes, error) {
	if t.onReplica.Load() {
		return driver.Changes{}, errReplica
	}
	if cursor == "" {
		return t.latestCursor(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, driver.FollowWait+t.timeout)
	defer cancel()
	read := t.client.B().Xread().Count(pageSize).Block(driver.FollowWait.Milliseconds()).Streams().Key(t.streamKey()).Id(cursor).Build()
	streams, err := t.client.Do(ctx, read).AsXRead()
	if t.onReplica.Load() {
		err = errReplica // which is also why the connection was closed
	}
	if err != nil && !rueidis.IsRedisNil(err) {
		return driver.Changes{}, err
	}
	entries := streams[t.streamKey()]
	changes := driver.Changes{Cursor: cursor, More: len(entries) == pageSize}
	for _, entry := range entries {
		changes.Cursor = entry.ID
		var n notice
		if json.Unmarshal([]byte(entry.FieldValues[noticeField]), &n) != nil {
			changes.Unreadable = true // a later version's, in a rolling deploy
			continue
		}
		e := driver.Eviction{Cache: string(n.Cache), Origin: n.Origin, All: n.All}
		for _, key := range n.Keys {
			e.Keys = append(e.Keys, string(key))
		}
		changes.Evictions = append(changes.Evictions, e)
	}
	return changes, nil
}

func (t *tier) latestCursor(ctx context.Context) (driver.Changes, error) {
	results, err := t.do(ctx, t.client.B().Xrevrange().Key(t.streamKey()).End("+").Start("-").Count(1).Build())
	if err != nil {
		return driver.Changes{}, err
	}
	last, err := results[0].AsXRange()
	if len(last) == 0 {
		return driver.Changes{Cursor: "0-0"}, err
	}
	return driver.Changes{Cursor: last[0].ID}, err
}
