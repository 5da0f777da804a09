package redisstore

import (
	"context"
	"crypto/sha1"
	"embed"
	"encoding/hex"
	"errors"
	"time"

	"github.com/redis/rueidis"

	"github.com/weft/weft/internal/retry"
	"github.com/weft/weft/internal/tasks"
)

// The scripts declare every key that they touch, and have no "#!lua" line, which
// Redis 6.2 lacks. So a Redis that is out of memory lets one finish if its first
// write is a command that cannot add data. A script must not use a key after
// deleting it: while its slot is moving, that key then belongs to another node.
//
//go:embed lua
var sources embed.FS

var errReply = errors.New("redisstore: a script's reply is malformed")

var (
	generationScript = loadScript("generation")
	stampScript      = loadScript("stamp")
	claimScript      = loadScript("claim")
	writeScript      = loadScript("write")
	evictScript      = loadScript("evict")
	voidScript       = loadScript("void")
	announceScript   = loadScript("announce")
	identifyScript   = loadScript("identify")
	limitScript      = loadScript("limit")
	swapScript       = loadScript("swap")
	clockScript      = loadScript("clock")
)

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

// run makes calls in one round trip, and repeats those that Redis has refused to
// begin. The client's own helper would load the script on every node each time.
func (s *server) run(ctx context.Context, calls ...call) ([]rueidis.RedisResult, error) {
	commands := make([]rueidis.Completed, len(calls))
	for i, c := range calls {
		commands[i] = s.client.B().Evalsha().Sha1(c.script.sha).Numkeys(int64(len(c.keys))).Key(c.keys...).Arg(c.args...).Build()
	}
	results := s.send(ctx, s.client, len(commands), commands)
	if firstError(results) == nil {
		return results, nil
	}
	pauses := retry.Backoff{First: time.Millisecond, Max: 50 * time.Millisecond}
	for began := time.Now(); s.repeat(ctx, calls, results); {
		if pause := pauses.Next(); time.Since(began)+pause > s.timeout || !tasks.Sleep(ctx, pause) {
			break
		}
	}
	return results, firstError(results)
}

// repeat sends the calls whose script was unknown or whose slot was moving, this
// time with the script's source. It reports whether a slot is still moving.
func (s *server) repeat(ctx context.Context, calls []call, results []rueidis.RedisResult) (moving bool) {
	var refused []int
	var commands []rueidis.Completed
	for i, c := range calls {
		if err, ok := rueidis.IsRedisErr(results[i].Error()); ok && (err.IsNoScript() || err.IsTryAgain()) {
			refused = append(refused, i)
			commands = append(commands, s.client.B().Eval().Script(c.script.source).Numkeys(int64(len(c.keys))).Key(c.keys...).Arg(c.args...).Build())
		}
	}
	if len(refused) == 0 {
		return false
	}
	for i, result := range s.send(ctx, s.client, len(commands), commands) {
		results[refused[i]], moving = result, moving || slotIsMoving(&result)
	}
	return moving
}
