package redisstore

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/weft/weft/cache/driver"
)

// maxLoad is how long a stamp is kept for a load. A slower one is not stored.
const maxLoad = 5 * time.Minute

func (t *tier) Claim(ctx context.Context, cacheName string, refs []driver.Ref) ([]driver.Item, error) {
	if t.onReplica.Load() {
		return nil, errReplica
	}
	if !t.memory.spend(entryOverhead * len(refs)) {
		return nil, errNoRoom
	}
	results, err := t.run(ctx, t.generationCall(cacheName))
	if err != nil {
		return nil, err
	}
	generation, _, err := readGeneration(results[0])
	if err != nil {
		return nil, err
	}
	calls := make([]call, len(refs))
	for i, ref := range refs {
		n := t.names(cacheName, ref)
		calls[i] = call{claimScript, []string{n.stamp, n.entry, n.lease()}, []string{newToken(), generation, millis(driver.LeaseTime), millis(maxLoad)}}
	}
	if results, err = t.run(ctx, calls...); err != nil {
		return nil, err
	}
	items := make([]driver.Item, len(refs))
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

func (t *tier) Write(ctx context.Context, cacheName string, writes []driver.Write) ([]bool, error) {
	calls := make([]call, len(writes), len(writes)+1)
	noRoom := make([]bool, len(writes))
	for i, w := range writes {
		n, mark, data := t.names(cacheName, w.Ref), w.Ticket[:markSize], w.Data
		if noRoom[i] = data != "" && !t.memory.spend(len(data)+len(data)/4); noRoom[i] { // Redis rounds sizes up
			data = ""
		}
		if w.Ref.Plain == "" && data != "" {
			data = mark + data
		}
		calls[i] = call{writeScript, []string{n.stamp, n.entry}, []string{mark, data, millis(w.TTL), strconv.FormatBool(w.Drop)}}
		if lease := w.Ticket[markSize:]; lease != "" {
			calls[i].keys = append(calls[i].keys, lease)
		}
	}
	results, err := t.run(ctx, append(calls, t.generationCall(cacheName))...)
	if err != nil {
		return nil, err
	}
	generation, _, err := readGeneration(results[len(writes)])
	good := make([]bool, len(writes))
	for i, w := range writes {
		stored, _ := results[i].AsBool()
		good[i] = stored && !noRoom[i] && w.Ticket[tokenSize:markSize] == generation
	}
	return good, err
}
