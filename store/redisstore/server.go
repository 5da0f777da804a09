package redisstore

import (
	"context"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/redis/rueidis"
)

const (
	// perCommand is added to the timeout, so that a large batch is not taken for a hang.
	perCommand = 200 * time.Microsecond
	// A connection of the client has room for 1,024 calls, those that were given up
	// included, and makes more wait whatever their deadlines. maxDirectCalls is well below that.
	maxDirectCalls = 512
	// abandonedTime is longer than a call that was given up stays on a connection that hangs.
	abandonedTime = time.Minute
)

// A server is Redis as one App uses it.
type server struct {
	client  rueidis.Client
	prefix  string
	timeout time.Duration
	memory  memory
	queued  atomic.Int32 // calls that the client may hold
}

func (s *server) isCluster() bool { return s.client.Mode() == rueidis.ClientModeCluster }

// do sends commands in one round trip, and returns the first error but a nil reply.
func (s *server) do(ctx context.Context, commands ...rueidis.Completed) ([]rueidis.RedisResult, error) {
	results := s.send(ctx, s.client, len(commands), commands)
	return results, firstError(results)
}

// ask sends a command that has no key to one node.
func (s *server) ask(ctx context.Context, node rueidis.Client, command rueidis.Completed) rueidis.RedisResult {
	return s.send(ctx, node, 1, []rueidis.Completed{command})[0]
}

// send allows time for the given number of commands, or of keys in them. Commands
// that have run out of time may still be written, and run, after it has returned.
func (s *server) send(ctx context.Context, client rueidis.Client, size int, commands []rueidis.Completed) (results []rueidis.RedisResult) {
	if len(commands) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeout+time.Duration(size)*perCommand)
	defer cancel()
	if s.queued.Add(1) <= maxDirectCalls {
		results = client.DoMulti(ctx, commands...)
	} else {
		results = sendInBackground(ctx, client, commands)
	}
	if ctx.Err() == nil {
		s.queued.Add(-1)
	} else {
		time.AfterFunc(abandonedTime, func() { s.queued.Add(-1) })
	}
	return results
}

// sendInBackground keeps the deadline even if the client does not. Its goroutine ends when
// the connection answers or is closed, as the client does with one that hangs.
func sendInBackground(ctx context.Context, client rueidis.Client, commands []rueidis.Completed) []rueidis.RedisResult {
	done := make(chan []rueidis.RedisResult, 1)
	go func() { done <- client.DoMulti(ctx, commands...) }()
	select {
	case results := <-done:
		return results
	case <-ctx.Done():
		return slices.Repeat([]rueidis.RedisResult{rueidis.NewErrorResult(ctx.Err())}, len(commands))
	}
}

func firstError(results []rueidis.RedisResult) error {
	for i := range results {
		if err := results[i].Error(); err != nil && !rueidis.IsRedisNil(err) {
			return err
		}
	}
	return nil
}

// slotIsMoving reports whether a Cluster has refused a command of several keys,
// which it does while their slot is on its way to another node.
func slotIsMoving(result *rueidis.RedisResult) bool {
	err, ok := rueidis.IsRedisErr(result.Error())
	return ok && err.IsTryAgain()
}

// millis rounds down, but not to zero, which Redis refuses as a time to live.
func millis(d time.Duration) string { return strconv.FormatInt(max(d.Milliseconds(), 1), 10) }

func text(m *rueidis.RedisMessage) string {
	s, _ := m.ToString() // nil is ""
	return s
}
