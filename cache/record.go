package cache

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/weft/weft"
)

// An answer is what the source said about one key.
type answer[V any] struct {
	value  V
	err    error // the source's way of saying "not found"
	absent bool  // a batch left it out
	unfit  bool  // it must not be stored
}

// A record is an answer that callers share. Its value is handed out only as a copy.
type record[V any] struct {
	answer[V]
	size      int
	role      role // of its writer
	author    author
	content   []byte                    // a handler's, until it is stored
	refreshAt atomic.Pointer[time.Time] // nil if never, or if a refresh is under way
}

func (a *answer[V]) found() bool { return a.err == nil && !a.absent }

// An author is a digest of the user for whom a record was made.
type author uint64

const anonymous author = 0

func authorOf(ctx context.Context) author {
	c := weft.CallerFrom(weft.Unshared(ctx))
	if c.User == "" && !c.System {
		return anonymous
	}
	sum := sha256.Sum256(strconv.AppendBool([]byte(c.User), c.System))
	return author(binary.BigEndian.Uint64(sum[:]) | 1)
}
