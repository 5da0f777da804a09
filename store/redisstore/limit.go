package redisstore

import (
	"context"
	"encoding/binary"
	"errors"
	"time"

	"github.com/weft/weft/limit"
)

// counters is the [limit.Store] on Redis.
type counters struct{ *server }

func (c counters) Take(_ context.Context, key string, count int, per time.Duration) (limit.Decision, error) {
	var rule [12]byte
	binary.BigEndian.PutUint32(rule[0:], uint32(count))
	binary.BigEndian.PutUint64(rule[4:], uint64((per+time.Microsecond-1)/time.Microsecond))
	r := &request{script: limitScript, key: c.prefix + limitKind + key, args: []string{string(rule[:])}}
	if c.batcher.ask(r); r.err != nil {
		return limit.Decision{}, r.err
	}
	free, freeErr := r.replies[0].AsInt64()
	reset, err := r.replies[1].AsInt64()
	return limit.Decision{Allowed: free > 0, Remaining: int(max(free-1, 0)), Reset: time.Duration(reset) * time.Microsecond}, errors.Join(freeErr, err)
}
