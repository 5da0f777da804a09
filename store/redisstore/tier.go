package redisstore

import (
	"context"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/rueidis"

	"github.com/weft/weft/cache"
)

const (
	tokenSize = 8
	markSize  = 2 * tokenSize // a stamp and a generation
	// maxLoad is how long a stamp is kept for a load. A slower one is not stored.
	maxLoad = 5 * time.Minute
	// maxGet bounds the keys of one MGET, during which Redis serves nobody else.
	maxGet = 512
)

var errReply = errors.New("redisstore: a script's reply is malformed")

// A tier is the [cache.Shared] on Redis. A ticket is a mark, then the key of its
// lease if it has one.
type tier struct {
	*server
	escape                                              *strings.Replacer
	generation, claim, write, evict, announce, identify *script

	recorded string // what [tier.remember] last wrote; Histories is not called concurrently
}

func newTier(s *server) *tier {
	return &tier{
		server:     s,
		escape:     strings.NewReplacer("%", "%25", ":", "%3A", "{", "%7B", "}", "%7D"),
		generation: loadScript("generation"), claim: loadScript("claim"), write: loadScript("write"),
		evict: loadScript("evict"), announce: loadScript("announce"), identify: loadScript("identify"),
	}
}

func newToken() string { return string(binary.BigEndian.AppendUint64(nil, rand.Uint64())) }

// tokenOf returns the token that a stamp or generation begins with, or "".
func tokenOf(value string) string {
	if len(value) < tokenSize {
		return ""
	}
	return value[:tokenSize]
}

func text(m *rueidis.RedisMessage) string {
	s, _ := m.ToString() // nil is ""
	return s
}

func (t *tier) Read(ctx context.Context, cacheName string, refs []cache.Ref, withTTL bool) ([]cache.Item, error) {
	b := t.client.B()
	var commands []rueidis.Completed
	keys := make([]string, 0, 2*len(refs)+1)
	for _, ref := range refs {
		n := t.names(cacheName, ref)
		if keys = append(keys, n.stamp, n.entry); withTTL { // first, so that it cannot be a newer entry's
			commands = append(commands, b.Pttl().Key(n.entry).Build())
		}
	}
	ttls, together := len(commands), maxGet
	if t.client.Mode() == rueidis.ClientModeCluster {
		together = 2 // an entry and its stamp share a slot
	}
	for some := range slices.Chunk(append(keys, t.generationKey(cacheName)), together) {
		commands = append(commands, b.Mget().Key(some...).Build())
	}
	results := t.send(ctx, len(keys), commands)
	if err := firstError(results); err != nil {
		return nil, err
	}
	values := keys[:0]
	for _, result := range results[ttls:] {
		some, _ := result.ToArray() // what is missing is counted below
		for i := range some {
			values = append(values, text(&some[i]))
		}
	}
	if len(values) != 2*len(refs)+1 {
		return nil, errReply
	}
	items, generation := make([]cache.Item, len(refs)), tokenOf(values[2*len(refs)])
	for i, ref := range refs {
		ttl := int64(-1)
		if withTTL {
			ttl, _ = results[i].AsInt64()
		}
		items[i] = itemOf(ref, values[2*i+1], tokenOf(values[2*i]), generation, ttl)
	}
	return items, nil
}

// itemOf is a miss unless the entry was loaded under the current tokens.
func itemOf(ref cache.Ref, entry, stamp, generation string, ttlMillis int64) cache.Item {
	const noKey = -2
	switch {
	case ttlMillis == noKey:
		return cache.Item{}
	case ref.Plain != "":
	case len(entry) > markSize && entry[:tokenSize] == stamp && entry[tokenSize:markSize] == generation:
		entry = entry[markSize:]
	default:
		return cache.Item{}
	}
	return cache.Item{Data: entry, TTL: time.Duration(ttlMillis) * time.Millisecond}
}

func (t *tier) generationCall(cacheName string) call {
	return call{t.generation, []string{t.generationKey(cacheName)}, []string{newToken()}}
}

// readGeneration returns the token, and the time since the cache was cleared.
func readGeneration(result rueidis.RedisResult) (string, time.Duration, error) {
	reply, err := result.ToArray()
	if err != nil || len(reply) != 2 || len(text(&reply[0])) != tokenSize {
		return "", 0, errors.Join(errReply, err)
	}
	micros, err := reply[1].AsInt64()
	return text(&reply[0]), quietFor(micros), err
}

func (t *tier) currentGeneration(ctx context.Context, cacheName string) (string, error) {
	results, err := t.run(ctx, t.generationCall(cacheName))
	if err != nil {
		return "", err
	}
	generation, _, err := readGeneration(results[0])
	return generation, err
}

func (t *tier) Claim(ctx context.Context, cacheName string, refs []cache.Ref) ([]cache.Item, error) {
	generation, err := t.currentGeneration(ctx, cacheName)
	if err != nil {
		return nil, err
	}
	calls := make([]call, len(refs))
	for i, ref := range refs {
		n := t.names(cacheName, ref)
		calls[i] = call{t.claim, []string{n.stamp, n.entry, n.lease()}, []string{newToken(), generation, millis(cache.LeaseTime), millis(maxLoad)}}
	}
	results, err := t.run(ctx, calls...)
	if err != nil {
		return nil, err
	}
	items := make([]cache.Item, len(refs))
	for i, ref := range refs {
		reply, err := results[i].ToArray()
		if err != nil || len(reply) != 4 || len(text(&reply[0])) != tokenSize {
			return nil, errors.Join(errReply, err)
		}
		stamp := text(&reply[0])
		leased, _ := reply[1].AsBool()
		ttl, _ := reply[3].AsInt64()
		items[i] = itemOf(ref, text(&reply[2]), stamp, generation, ttl)
		if items[i].Ticket, items[i].Leased = stamp+generation, leased; leased {
			items[i].Ticket += calls[i].keys[2]
		}
	}
	return items, nil
}

func (t *tier) Write(ctx context.Context, cacheName string, writes []cache.Write) ([]bool, error) {
	if slices.ContainsFunc(writes, storesPlain) {
		return t.writePlain(ctx, cacheName, writes)
	}
	results, err := t.run(ctx, append(t.writeCalls(cacheName, writes), t.generationCall(cacheName))...)
	if err != nil {
		return nil, err
	}
	generation, _, err := readGeneration(results[len(writes)])
	good := make([]bool, len(writes))
	for i, w := range writes {
		stored, _ := results[i].AsBool()
		good[i] = stored && generationOf(w) == generation
	}
	return good, err
}

func storesPlain(w cache.Write) bool { return w.Ref.Plain != "" && w.Data != "" }

func generationOf(w cache.Write) string { return w.Ticket[tokenSize:markSize] }

// writePlain is for a handler's entries, which cannot hold their generation. That
// may be on another node, so it is read before the write, and again after it to
// undo one that has crossed a clearing.
func (t *tier) writePlain(ctx context.Context, cacheName string, writes []cache.Write) ([]bool, error) {
	before, err := t.currentGeneration(ctx, cacheName)
	if err != nil {
		return nil, err
	}
	writes = slices.Clone(writes)
	for i, w := range writes {
		if generationOf(w) != before {
			writes[i].Data = ""
		}
	}
	results, err := t.run(ctx, t.writeCalls(cacheName, writes)...)
	if err != nil {
		return nil, err
	}
	after, err := t.currentGeneration(ctx, cacheName)
	good := make([]bool, len(writes))
	var overtaken []string
	for i, w := range writes {
		stored, _ := results[i].AsBool()
		if good[i] = stored && generationOf(w) == after; stored && !good[i] && storesPlain(w) {
			overtaken = append(overtaken, w.Ref.Plain)
		}
	}
	return good, errors.Join(err, t.unlink(ctx, overtaken))
}

func (t *tier) writeCalls(cacheName string, writes []cache.Write) []call {
	calls := make([]call, len(writes), len(writes)+1)
	for i, w := range writes {
		n, mark, data := t.names(cacheName, w.Ref), w.Ticket[:markSize], w.Data
		if w.Ref.Plain == "" && data != "" {
			data = mark + data
		}
		calls[i] = call{t.write, []string{n.stamp, n.entry}, []string{mark, data, millis(w.TTL), strconv.FormatBool(w.Drop)}}
		if lease := w.Ticket[markSize:]; lease != "" {
			calls[i].keys = append(calls[i].keys, lease)
		}
	}
	return calls
}
