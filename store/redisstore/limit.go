package redisstore

import (
	"context"
	"encoding/binary"
	"errors"
	"time"

	"github.com/redis/rueidis"

	"github.com/weft/weft"
	"github.com/weft/weft/limit"
)

// counters is the [limit.Shared] on Redis.
type counters struct {
	*server
	script  *script
	batcher *batcher[take, limit.Decision]
}

type take struct {
	key   string
	count int
	per   time.Duration
}

func newCounters(app *weft.App, s *server) (c *counters, err error) {
	c = &counters{server: s, script: loadScript("limit")}
	c.batcher, err = newBatcher(app, s.timeout, c.send)
	return c, err
}

func (c *counters) Take(_ context.Context, key string, count int, per time.Duration) (limit.Decision, error) {
	return c.batcher.ask(take{key, count, per})
}

// send asks once for all the calls that a key has in the batch.
func (c *counters) send(ctx context.Context, batch []*request[take, limit.Decision]) {
	var groups [][]*request[take, limit.Decision]
	index := make(map[take]int, len(batch))
	for i, r := range batch {
		if at, ok := index[r.question]; ok {
			groups[at] = append(groups[at], r)
		} else {
			index[r.question], groups = len(groups), append(groups, batch[i:i+1:i+1])
		}
	}
	keys, args := make([]string, len(groups)), make([]string, len(groups))
	for i, group := range groups {
		q := group[0].question
		var arg [16]byte
		binary.BigEndian.PutUint32(arg[0:], uint32(len(group)))
		binary.BigEndian.PutUint32(arg[4:], uint32(q.count))
		binary.BigEndian.PutUint64(arg[8:], uint64((q.per+time.Microsecond-1)/time.Microsecond))
		keys[i], args[i] = c.prefix+"limit1:"+q.key, string(arg[:])
	}
	c.runEach(ctx, c.script, keys, args, func(i int, reply []rueidis.RedisMessage, err error) {
		var free, reset int64
		if err == nil {
			var freeErr, resetErr error
			free, freeErr = reply[0].AsInt64()
			reset, resetErr = reply[1].AsInt64()
			err = errors.Join(freeErr, resetErr)
		}
		for _, r := range groups[i] {
			r.answer, r.err = limit.Decision{Allowed: free > 0, Remaining: int(max(free-1, 0)), Reset: time.Duration(reset) * time.Microsecond}, err
			free--
		}
	})
}
