package redisstore

import (
	"context"
	"time"

	"github.com/redis/rueidis"

	"github.com/weft/weft"
)

// records are strings that expire, and are changed by compare-and-swap.
type records struct {
	*server
	script  *script
	batcher *batcher[swap, string]
}

type swap struct {
	key, old, next string
	ttl            time.Duration
}

func newRecords(app *weft.App, s *server) (r *records, err error) {
	r = &records{server: s, script: loadScript("swap")}
	r.batcher, err = newBatcher(app, s.timeout, r.send)
	return r, err
}

func (r *records) send(ctx context.Context, batch []*request[swap, string]) {
	keys, args := make([]string, len(batch)), make([]string, 0, 3*len(batch))
	for i, request := range batch {
		q := request.question
		keys[i], args = q.key, append(args, q.old, q.next, millis(q.ttl))
	}
	r.runEach(ctx, r.script, keys, args, func(i int, reply []rueidis.RedisMessage, err error) {
		switch request := batch[i]; {
		case err != nil:
			request.err = err
		case reply[0].IsInt64():
			request.answer = request.question.old
		default:
			request.answer, request.err = reply[0].ToString()
		}
	})
}

// submissions is the dedupe.Store on Redis.
type submissions struct{ *records }

func (s submissions) Swap(_ context.Context, key, old, next string, ttl time.Duration) (string, error) {
	return s.batcher.ask(swap{s.prefix + "dedupe:" + key, old, next, ttl})
}
