package sqlstate

import (
	"bytes"
	"context"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/sqlrun"
)

const (
	// A token is its writer's id, and then a random number.
	idSize, tokenSize, keptTokens = 4, 8, 16
	// A node that has lost a row to others so often locks it, or a slow node might never get its turn.
	optimisticRounds = 2
)

// A Change reads a value, and may replace it.
type Change struct {
	Key Key
	// Apply gets the value, which is empty if there is none, and the database's time. It is called
	// again if another node has changed the value meanwhile. Only its last call counts.
	Apply func(value []byte, now time.Time) (next []byte, ttl time.Duration, write bool)
	// Done is set once that has taken effect.
	Done bool
	// TooLarge is set instead if the value is over [Batch.MaxValue].
	TooLarge bool
}

// Swap returns the Change for a compare-and-swap, which sets found.
func Swap(key Key, old, next string, ttl time.Duration, found *string) Change {
	return Change{Key: key, Apply: func(value []byte, _ time.Time) ([]byte, time.Duration, bool) {
		if string(value) != old {
			*found = string(value)
			return nil, 0, false
		}
		*found = old
		return []byte(next), ttl, old != "" || next != ""
	}}
}

// A row is all the changes of one key, in order.
type row struct {
	key     Key
	changes []*Change

	expires       int64
	writers, data []byte
	tooLarge      bool
}

// A Batch is a set of changes. It reads their rows, and writes each unless another node has done so
// since. So it holds no lock between two statements, and a node that hangs holds up no other.
type Batch struct {
	// MaxValue, unless it is zero, bounds the bytes that are read of each row.
	MaxValue int

	db     sqlrun.DB
	token  []byte // the same for each try, since an earlier one may still arrive
	open   []*row // in the order of their keys, so that nodes do not deadlock
	rounds int
}

// NewBatch groups the changes by key, and runs no statement. writer is a random id, which batches may
// share if they run one at a time.
func NewBatch(db sqlrun.DB, writer uint32, changes []*Change) *Batch {
	slices.SortStableFunc(changes, func(a, b *Change) int { return bytes.Compare(a.Key[:], b.Key[:]) })
	b := &Batch{db: db, token: binary.BigEndian.AppendUint64(nil, uint64(writer)<<32|uint64(rand.Uint32()))}
	for i, c := range changes {
		if i > 0 && changes[i-1].Key == c.Key {
			last := b.open[len(b.open)-1]
			last.changes = last.changes[:len(last.changes)+1]
		} else {
			b.open = append(b.open, &row{key: c.Key, changes: changes[i : i+1]})
		}
	}
	return b
}

// Run applies the changes. After an error it may be called again, and applies none twice.
// on must be one connection.
func (b *Batch) Run(ctx context.Context, on sqlrun.Session) (err error) {
	for len(b.open) > 0 && err == nil {
		if b.rounds++; b.rounds%(optimisticRounds+1) == 0 {
			err = b.lockedRound(ctx, on)
		} else {
			err = b.round(ctx, on, false)
		}
	}
	return err
}

func (b *Batch) round(ctx context.Context, on sqlrun.Session, locked bool) error {
	now, err := b.read(ctx, on)
	if err != nil {
		return err
	}
	b.finish(func(r *row) bool { return r.hasWriter(b.token) })
	b.open = slices.DeleteFunc(b.open, func(r *row) bool {
		for _, c := range r.changes {
			c.TooLarge = r.tooLarge
		}
		return r.tooLarge
	})
	if b.finish(func(r *row) bool { return !r.plan(now, b.token) }); len(b.open) == 0 {
		return nil
	}
	written, err := b.write(ctx, on)
	// MySQL may count a row that it has left alone. The next read tells.
	if err == nil && !locked && b.db.Dialect != dialect.MySQL && written == int64(len(b.open)) {
		b.finish(func(*row) bool { return true })
	}
	return err
}

func (b *Batch) finish(done func(*row) bool) {
	b.open = slices.DeleteFunc(b.open, func(r *row) bool {
		if !done(r) {
			return false
		}
		for _, c := range r.changes {
			c.Done = true
		}
		return true
	})
}

func (r *row) hasWriter(token []byte) bool {
	for other := range slices.Chunk(r.writers, tokenSize) {
		if bytes.Equal(other, token) {
			return true
		}
	}
	return false
}

// plan applies the changes to the row in memory, and reports whether it has to be written.
func (r *row) plan(now time.Time, token []byte) (write bool) {
	if r.expires <= now.UnixMicro() {
		r.data = nil
	}
	for _, c := range r.changes {
		next, ttl, ok := c.Apply(r.data, now)
		if !ok {
			continue
		}
		if len(next) == 0 {
			ttl = 0
		}
		r.data, r.expires, write = next, now.UnixMicro()+ttl.Microseconds()+1, true
	}
	r.writers = withToken(r.writers, token)
	return write
}

// withToken puts a token first. The second is then the one that the write must find. The writer's
// other tokens go, so that a busy node does not push out that of a slow node, which has not read the row back yet.
func withToken(writers, token []byte) []byte {
	next := append(make([]byte, 0, len(writers)+tokenSize), token...)
	for old := range slices.Chunk(writers, tokenSize) {
		if len(next) == tokenSize || len(next) < keptTokens*tokenSize && !bytes.HasPrefix(old, token[:idSize]) {
			next = append(next, old...)
		}
	}
	return next
}
