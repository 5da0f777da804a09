package redisstore

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/redis/rueidis"
)

// A stamp or a generation is a token, and then the time of its last eviction if it
// has had one. A ticket is a mark, and then the key of its lease if it has one.
const (
	tokenSize = 8
	markSize  = 2 * tokenSize // the tokens of a stamp and a generation
)

// tombstone is how long a stamp remembers an eviction, for puts that overlap it.
const tombstone = time.Minute

// quietFor reads a script's microseconds since an eviction, or -1 for none.
func quietFor(micros int64) time.Duration {
	if micros < 0 {
		return tombstone
	}
	return time.Duration(micros) * time.Microsecond
}

func newToken() string { return string(binary.BigEndian.AppendUint64(nil, rand.Uint64())) }

func (t *tier) generationCall(cacheName string) call {
	return call{generationScript, []string{t.generationKey(cacheName)}, []string{newToken()}}
}

// readGeneration returns the token, and the time since the cache was cleared.
func readGeneration(result rueidis.RedisResult) (string, time.Duration, error) {
	reply, err := result.ToArray()
	if err != nil || len(reply) != 2 || len(text(&reply[0])) != tokenSize {
		return "", 0, errors.Join(errReply, err)
	}
	micros, err := reply[1].AsInt64()
	return text(&reply[0]), quietFor(micros), err
}
