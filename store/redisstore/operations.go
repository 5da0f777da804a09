package redisstore

import (
	"context"
	"sync/atomic"

	"github.com/redis/rueidis"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/batch"
	"github.com/weft/weft/limit"
)

// operations are what limits, dedupe and locks ask of Redis. They share one queue,
// so that whatever is waiting takes one round trip.
type operations struct {
	*server
	batcher       *batch.Queue[operation, outcome]
	large         chan struct{} // a place for each large record that is on its way
	largeFailures atomic.Int64
}

// An operation on a key is a take if it has a count, and otherwise a swap.
type operation struct {
	key string
	take
	swap
}

func (o *operation) size() int { return len(o.key) + len(o.old) + len(o.next) }

type outcome struct {
	decision limit.Decision // of a take
	found    string         // by a swap
}

type pending = batch.Request[operation, outcome]

func newOperations(app *weft.App, s *server) (o *operations, err error) {
	o = &operations{server: s, large: make(chan struct{}, maxLarge)}
	const senders = 2 // so that Redis works on one batch while the next is gathered
	o.batcher, err = batch.New(app, senders, s.timeout, (*operation).size, o.sendBatch)
	return o, err
}

// A bulk is a call whose script takes the same number of arguments for each key,
// and returns as many replies for each.
type bulk struct {
	call
	answer func(key int, replies []rueidis.RedisMessage, err error)
}

func (o *operations) sendBatch(ctx context.Context, requests []*pending) {
	takes, swaps := make([]*pending, 0, len(requests)), make([]*pending, 0, len(requests))
	for _, r := range requests {
		if r.Question.Count > 0 {
			takes = append(takes, r)
		} else {
			swaps = append(swaps, r)
		}
	}
	bulks := [...]bulk{o.swapAll(swaps), o.takeAll(takes)}
	var calls []call
	for _, b := range bulks {
		calls = o.appendCalls(calls, b.call)
	}
	results, _ := o.run(ctx, calls...)
	for _, b := range bulks {
		for key := 0; key < len(b.keys); calls, results = calls[1:], results[1:] {
			replies, err := results[0].ToArray()
			width := len(replies) / len(calls[0].keys)
			for i := range calls[0].keys {
				b.answer(key, replies[i*width:][:width], err)
				key++
			}
		}
	}
}

// appendCalls appends c or, in a Cluster, a call for each of its keys.
func (o *operations) appendCalls(calls []call, c call) []call {
	if len(c.keys) > 1 && !o.isCluster() {
		return append(calls, c)
	}
	for i := range c.keys {
		arity := len(c.args) / len(c.keys)
		calls = append(calls, call{c.script, c.keys[i : i+1], c.args[i*arity:][:arity]})
	}
	return calls
}
