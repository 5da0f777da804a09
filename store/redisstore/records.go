package redisstore

import (
	"context"
	"time"

	"github.com/weft/weft/dedupe"
)

// swapRequest is a compare-and-swap of a record, which is a string that expires.
func swapRequest(key, old, next string, ttl time.Duration) *request {
	return &request{script: swapScript, key: key, args: []string{old, next, millis(ttl)}}
}

// foundBy returns the record that a swap has found.
func foundBy(r *request) (string, error) {
	switch {
	case r.err != nil:
		return "", r.err
	case r.replies[0].IsInt64(): // the one that it expected
		return r.args[0], nil
	default:
		return r.replies[0].ToString()
	}
}

func (s *server) swap(key, old, next string, ttl time.Duration) (found string, _ error) {
	r := swapRequest(key, old, next, ttl)
	if s.isCluster() {
		// Each key needs a call of its own there, and in a batch a master that hangs
		// would hold up the renewal of locks on all others.
		s.sendBatch(context.Background(), []*request{r})
	} else {
		s.batcher.ask(r)
	}
	return foundBy(r)
}

// submissions is the [dedupe.Store] on Redis.
type submissions struct{ *server }

func newSubmissions(s *server) dedupe.Store {
	if s.isCluster() {
		return submissions{s}
	}
	return postedSubmissions{submissions{s}}
}

func (s submissions) Swap(_ context.Context, key, old, next string, ttl time.Duration) (string, error) {
	return s.swap(s.prefix+dedupeKind+key, old, next, ttl)
}

// postedSubmissions is a [dedupe.Poster].
type postedSubmissions struct{ submissions }

func (s postedSubmissions) PostSwap(key, old, next string, ttl time.Duration, then func(string, error)) {
	r := swapRequest(s.prefix+dedupeKind+key, old, next, ttl)
	s.batcher.post(r, func() { then(foundBy(r)) })
}
