package redisstore

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/rueidis"

	"github.com/weft/weft/cache/driver"
)

// maxGet bounds the keys of one MGET, during which Redis serves nobody else.
const maxGet = 512

// A tier is the cache's [driver.Store] on Redis.
type tier struct {
	*server
	onReplica atomic.Bool // nothing that is read from the server can be trusted
	recorded  string      // what [tier.remember] last wrote; Histories is not called concurrently
}

func (t *tier) Read(ctx context.Context, cacheName string, refs []driver.Ref, withTTL bool) ([]driver.Item, error) {
	if t.onReplica.Load() {
		return nil, errReplica
	}
	b := t.client.B()
	var commands []rueidis.Completed
	keys := make([]string, 0, 2*len(refs)+1)
	for _, ref := range refs {
		n := t.names(cacheName, ref)
		if keys = append(keys, n.stamp, n.entry); withTTL { // first, so that it cannot be a newer entry's
			commands = append(commands, b.Pttl().Key(n.entry).Build())
		}
	}
	ttls, keysPerGet := len(commands), maxGet
	if t.isCluster() {
		keysPerGet = 2 // an entry and its stamp share a slot
	}
	for some := range slices.Chunk(append(keys, t.generationKey(cacheName)), keysPerGet) {
		commands = append(commands, b.Mget().Key(some...).Build())
	}
	results := t.send(ctx, t.client, len(keys), commands)
	if err := firstError(results[:ttls]); err != nil {
		return nil, err
	}
	values := keys[:0]
	for i := ttls; i < len(results); i++ {
		some, err := results[i].ToArray()
		if err != nil {
			if !slotIsMoving(&results[i]) {
				return nil, err
			}
			values = append(values, "", "") // a miss, whose claim waits for the slot
		}
		for i := range some {
			values = append(values, text(&some[i]))
		}
	}
	if len(values) != 2*len(refs)+1 {
		return nil, errReply
	}
	items, generation := make([]driver.Item, len(refs)), values[2*len(refs)]
	for i, ref := range refs {
		ttl := int64(-1)
		if withTTL {
			ttl, _ = results[i].AsInt64()
		}
		items[i] = itemOf(ref, values[2*i+1], values[2*i], generation, ttl)
	}
	return items, nil
}

// itemOf is a miss unless the entry was loaded under the current tokens.
func itemOf(ref driver.Ref, entry, stamp, generation string, ttlMillis int64) driver.Item {
	const noKey = -2
	switch {
	case ttlMillis == noKey:
		return driver.Item{}
	case ref.Plain != "":
	case len(entry) > markSize && strings.HasPrefix(stamp, entry[:tokenSize]) && strings.HasPrefix(generation, entry[tokenSize:markSize]):
		entry = entry[markSize:]
	default:
		return driver.Item{}
	}
	return driver.Item{Data: entry, TTL: time.Duration(ttlMillis) * time.Millisecond}
}
