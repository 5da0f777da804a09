package redisstore

import (
	"context"
	"crypto/sha1"
	"embed"
	"encoding/hex"
	"strconv"
	"time"

	"github.com/redis/rueidis"
)

// perCommand is added to the timeout, so that a large batch is not taken for a hang.
const perCommand = 200 * time.Microsecond

// A server is Redis as one App uses it.
type server struct {
	client  rueidis.Client
	prefix  string
	timeout time.Duration
}

// do sends commands in one round trip, and returns the first error but a nil reply.
func (s *server) do(ctx context.Context, commands ...rueidis.Completed) ([]rueidis.RedisResult, error) {
	results := s.send(ctx, len(commands), commands)
	return results, firstError(results)
}

// send allows time for the given number of commands, or of keys in them.
func (s *server) send(ctx context.Context, size int, commands []rueidis.Completed) []rueidis.RedisResult {
	ctx, cancel := context.WithTimeout(ctx, s.timeout+time.Duration(size)*perCommand)
	defer cancel()
	return s.client.DoMulti(ctx, commands...)
}

func firstError(results []rueidis.RedisResult) error {
	for i := range results {
		if err := results[i].Error(); err != nil && !rueidis.IsRedisNil(err) {
			return err
		}
	}
	return nil
}

//go:embed lua
var sources embed.FS

type script struct{ source, sha string }

func loadScript(name string) *script {
	source, err := sources.ReadFile("lua/" + name + ".lua")
	if err != nil {
		panic(err) // the name is a constant, and the files are compiled in
	}
	sum := sha1.Sum(source)
	return &script{string(source), hex.EncodeToString(sum[:])}
}

// A call is one run of a script. Its keys are in one slot.
type call struct {
	script     *script
	keys, args []string
}

// run makes calls in one round trip, or two if a server has lost its scripts.
// The client's own helper would load the script on every node each time.
func (s *server) run(ctx context.Context, calls ...call) ([]rueidis.RedisResult, error) {
	commands := make([]rueidis.Completed, len(calls))
	for i, c := range calls {
		commands[i] = s.client.B().Evalsha().Sha1(c.script.sha).Numkeys(int64(len(c.keys))).Key(c.keys...).Arg(c.args...).Build()
	}
	results := s.send(ctx, len(commands), commands)
	var lost []int
	commands = nil
	for i, c := range calls {
		if err, ok := rueidis.IsRedisErr(results[i].Error()); ok && err.IsNoScript() {
			lost = append(lost, i)
			commands = append(commands, s.client.B().Eval().Script(c.script.source).Numkeys(int64(len(c.keys))).Key(c.keys...).Arg(c.args...).Build())
		}
	}
	if len(lost) > 0 {
		for i, result := range s.send(ctx, len(commands), commands) {
			results[lost[i]] = result
		}
	}
	return results, firstError(results)
}

// millis rounds down, but not to zero, which Redis refuses as a time to live.
func millis(d time.Duration) string { return strconv.FormatInt(max(d.Milliseconds(), 1), 10) }
