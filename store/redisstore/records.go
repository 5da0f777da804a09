package redisstore

import (
	"context"
	"errors"
	"time"

	"github.com/redis/rueidis"

	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/internal/batch"
)

// A swap is a compare-and-swap of a record, which is a string that expires.
type swap struct {
	old, next string
	ttl       time.Duration
}

const (
	// A larger record travels alone, so that it holds up no batch. swap.lua has this number too.
	maxBatched = 16 << 10
	maxLarge   = 4 // of those at once
	// largeWait is in addition to the timeout, which even a healthy Redis would exceed if many large records wait.
	largeWait = 30 * time.Second
)

// errLarge is the batch's answer for a record that it has left unread.
var errLarge = errors.New("the record is too large for a batch")

func (o *operations) swap(key, old, next string, ttl time.Duration) (found string, err error) {
	question := operation{key: key, swap: swap{old, next, ttl}}
	switch {
	case question.size() > maxBatched:
		err = errLarge
	case o.isCluster():
		// Each key needs a call of its own there, and in a batch a master that hangs
		// would hold up the renewal of locks on all others.
		alone := &pending{Question: question}
		o.sendBatch(context.Background(), []*pending{alone})
		found, err = alone.Answer.found, alone.Err
	default:
		var result outcome
		result, err = o.batcher.Ask(question)
		found = result.found
	}
	if errors.Is(err, errLarge) {
		return o.swapLarge(&question)
	}
	return found, err
}

// swapLarge waits for its turn while those ahead of it succeed.
func (o *operations) swapLarge(q *operation) (_ string, err error) {
	failures := o.largeFailures.Load()
	select {
	case o.large <- struct{}{}:
		defer func() { <-o.large }()
	case <-time.After(largeWait):
		return "", batch.ErrBacklog
	}
	if o.largeFailures.Load() != failures {
		return "", batch.ErrBacklog
	}
	defer func() {
		if errors.Is(err, context.DeadlineExceeded) {
			o.largeFailures.Add(1)
		}
	}()
	ctx := context.Background()
	if q.old == "" { // as for a replay, which a script would take several times as long to copy
		results, err := o.do(ctx, o.client.B().Get().Key(q.key).Build())
		if found, _ := results[0].ToString(); err != nil || found != "" {
			return found, err
		}
	}
	results, err := o.run(ctx, call{swapScript, []string{q.key}, []string{q.old, q.next, millis(q.ttl), "whole"}})
	if err != nil {
		return "", err
	}
	replies, err := results[0].ToArray()
	if err != nil || len(replies) != 1 {
		return "", errors.Join(errReply, err)
	}
	return q.found(&replies[0])
}

func (q *operation) found(reply *rueidis.RedisMessage) (string, error) {
	if !reply.IsInt64() {
		return reply.ToString()
	}
	if swapped, _ := reply.AsBool(); !swapped {
		return "", errLarge
	}
	return q.old, nil
}

func (o *operations) swapAll(swaps []*pending) bulk {
	keys, args := make([]string, len(swaps)), make([]string, 0, 3*len(swaps))
	for i, r := range swaps {
		q := &r.Question
		keys[i], args = q.key, append(args, q.old, q.next, millis(q.ttl))
	}
	return bulk{call{swapScript, keys, args}, func(i int, reply []rueidis.RedisMessage, err error) {
		if r := swaps[i]; err != nil {
			r.Err = err
		} else {
			r.Answer.found, r.Err = r.Question.found(&reply[0])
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
	if err := s.Check(); err != nil && old == "" {
		return "", err
	}
	return s.swap(s.prefix+dedupeKind+key, old, next, ttl)
}

// postedSubmissions is a [dedupe.Poster].
type postedSubmissions struct{ submissions }

func (s postedSubmissions) PostSwap(key, old, next string, ttl time.Duration, then func(string, error)) {
	s.batcher.Post(operation{key: s.prefix + dedupeKind + key, swap: swap{old, next, ttl}}, func(result outcome, err error) { then(result.found, err) })
}
