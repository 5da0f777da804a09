package redisstore

import (
	"context"
	"encoding/binary"
	"errors"
	"time"

	"github.com/redis/rueidis"

	"github.com/weft/weft/limit"
)

// counters is the [limit.Store] on Redis.
type counters struct{ *operations }

type take struct {
	count int
	per   time.Duration
}

func (c counters) Take(_ context.Context, key string, count int, per time.Duration) (limit.Decision, error) {
	result, err := c.batcher.ask(operation{key: c.prefix + limitKind + key, take: take{count, per}})
	return result.decision, err
}

// takeAll asks once for all the calls that a key has.
func (o *operations) takeAll(takes []*pending) bulk {
	type window struct {
		key string
		take
	}
	groups, index := make([][]*pending, 0, len(takes)), make(map[window]int, len(takes))
	for i, r := range takes {
		w := window{r.question.key, r.question.take}
		if at, ok := index[w]; ok {
			groups[at] = append(groups[at], r)
		} else {
			index[w], groups = len(groups), append(groups, takes[i:i+1:i+1])
		}
	}
	keys, args := make([]string, len(groups)), make([]string, len(groups))
	for i, group := range groups {
		q := &group[0].question
		var arg [16]byte
		binary.BigEndian.PutUint32(arg[0:], uint32(len(group)))
		binary.BigEndian.PutUint32(arg[4:], uint32(q.count))
		binary.BigEndian.PutUint64(arg[8:], uint64((q.per+time.Microsecond-1)/time.Microsecond))
		keys[i], args[i] = q.key, string(arg[:])
	}
	return bulk{call{limitScript, keys, args}, func(i int, reply []rueidis.RedisMessage, err error) {
		var free, reset int64
		if err == nil {
			var freeErr, resetErr error
			free, freeErr = reply[0].AsInt64()
			reset, resetErr = reply[1].AsInt64()
			err = errors.Join(freeErr, resetErr)
		}
		for _, r := range groups[i] {
			r.answer.decision, r.err = limit.Decision{Allowed: free > 0, Remaining: int(max(free-1, 0)), Reset: time.Duration(reset) * time.Microsecond}, err
			free--
		}
	}}
}
