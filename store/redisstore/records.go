package redisstore

import (
	"context"
	"time"

	"github.com/redis/rueidis"

	"github.com/weft/weft/dedupe"
)

// A swap is a compare-and-swap of a record, which is a string that expires.
type swap struct {
	old, next string
	ttl       time.Duration
}

func (o *operations) swap(key, old, next string, ttl time.Duration) (found string, _ error) {
	question := operation{key: key, swap: swap{old, next, ttl}}
	if o.isCluster() {
		// Each key needs a call of its own there, and in a batch a master that hangs
		// would hold up the renewal of locks on all others.
		alone := &pending{question: question}
		o.sendBatch(context.Background(), []*pending{alone})
		return alone.answer.found, alone.err
	}
	result, err := o.batcher.ask(question)
	return result.found, err
}

func (o *operations) swapAll(swaps []*pending) bulk {
	keys, args := make([]string, len(swaps)), make([]string, 0, 3*len(swaps))
	for i, r := range swaps {
		q := &r.question
		keys[i], args = q.key, append(args, q.old, q.next, millis(q.ttl))
	}
	return bulk{call{swapScript, keys, args}, func(i int, reply []rueidis.RedisMessage, err error) {
		switch r := swaps[i]; {
		case err != nil:
			r.err = err
		case reply[0].IsInt64():
			r.answer.found = r.question.old
		default:
			r.answer.found, r.err = reply[0].ToString()
		}
	}}
}

// submissions is the [dedupe.Store] on Redis.
type submissions struct{ *operations }

func newSubmissions(o *operations) dedupe.Store {
	if o.isCluster() {
		return submissions{o}
	}
	return postedSubmissions{submissions{o}}
}

func (s submissions) Swap(_ context.Context, key, old, next string, ttl time.Duration) (string, error) {
	return s.swap(s.prefix+dedupeKind+key, old, next, ttl)
}

// postedSubmissions is a [dedupe.Poster].
type postedSubmissions struct{ submissions }

func (s postedSubmissions) PostSwap(key, old, next string, ttl time.Duration, then func(string, error)) {
	s.batcher.post(operation{key: s.prefix + dedupeKind + key, swap: swap{old, next, ttl}}, func(result outcome, err error) { then(result.found, err) })
}
