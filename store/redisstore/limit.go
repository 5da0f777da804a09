package redisstore

import (
	"context"
	"encoding/binary"
	"time"

	"github.com/redis/rueidis"

	"github.com/weft/weft/limit"
)

// counters is the [limit.Store] on Redis.
type counters struct{ *operations }

type take struct {
	limit.Charge
	per time.Duration
}

func (c counters) Take(ctx context.Context, key string, count int, per time.Duration) (limit.Decision, error) {
	return c.Charge(ctx, key, limit.Charge{Cost: 1, Count: count}, per)
}

func (c counters) Charge(_ context.Context, key string, charge limit.Charge, per time.Duration) (limit.Decision, error) {
	result, err := c.batcher.Ask(operation{key: c.prefix + limitKind + key, take: take{charge, per}})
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
		w := window{r.Question.key, r.Question.take}
		if at, ok := index[w]; ok {
			groups[at] = append(groups[at], r)
		} else {
			index[w], groups = len(groups), append(groups, takes[i:i+1:i+1])
		}
	}
	keys, args := make([]string, len(groups)), make([]string, len(groups))
	for i, group := range groups {
		q := &group[0].Question
		var arg [20]byte
		binary.BigEndian.PutUint32(arg[0:], uint32(len(group)))
		binary.BigEndian.PutUint32(arg[4:], uint32(q.Count))
		binary.BigEndian.PutUint32(arg[16:], uint32(q.Cost))
		binary.BigEndian.PutUint64(arg[8:], uint64((q.per+time.Microsecond-1)/time.Microsecond))
		keys[i], args[i] = q.key, string(arg[:])
	}
	return bulk{call{limitScript, keys, args}, func(i int, reply []rueidis.RedisMessage, err error) {
		var numbers [3]int64 // what was free, the time until the oldest call expires, and that until the first refused one fits
		for j := 0; j < len(numbers) && err == nil; j++ {
			numbers[j], err = reply[j].AsInt64()
		}
		free, cost := numbers[0], int64(groups[i][0].Question.Cost)
		for _, r := range groups[i] {
			d := limit.Decision{Reset: time.Duration(numbers[2]) * time.Microsecond}
			if free >= cost {
				free -= cost
				d.Allowed, d.Reset = true, time.Duration(numbers[1])*time.Microsecond
			}
			d.Remaining = int(max(free, 0))
			r.Answer.decision, r.Err = d, err
		}
	}}
}
