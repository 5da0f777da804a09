package receipt

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/fields"
	"github.com/weft/weft/internal/sqlerr"
	"github.com/weft/weft/internal/sqlrun"
)

const (
	// maxAdvisoryLocks is for each transaction, since PostgreSQL has room for only so many.
	// Without one, a claim waits for the transaction that has the key.
	maxAdvisoryLocks = 16
	// mysqlClaimWait bounds that wait on MySQL, which has no way to avoid it.
	mysqlClaimWait = 3 * time.Second
	// waitBriefly begins a statement that waits only a second for a lock, on MariaDB.
	waitBriefly = "/*M! SET STATEMENT innodb_lock_wait_timeout = 1 FOR */ "
)

// ErrClaimed is returned for a key that an open transaction has claimed.
var ErrClaimed = errors.New("receipt: another transaction has claimed the key")

// A Record is what a committed call has left under its key.
type Record struct {
	Data []byte
	Left time.Duration // of its window
}

func (t *Table) idOf(key string) id {
	sum := sha256.Sum256(fields.Append(fields.Append(make([]byte, 0, 128), t.namespace), key))
	return id(sum[:len(id{})])
}

// Find returns the record of a key, or nil. It runs outside any transaction.
func (t *Table) Find(ctx context.Context, key string) (*Record, error) {
	ctx, cancel := context.WithTimeout(ctx, amendTimeout)
	defer cancel()
	if s := t.ready(ctx); s.err != nil || s.none {
		return nil, s.err
	}
	found, err := t.find(ctx, t.conn(), t.idOf(key))
	if found == nil || found.Left <= 0 {
		return nil, err
	}
	return found, nil
}

// find also returns a record that has expired. On MySQL a plain read would miss a new row,
// and would fix the transaction's snapshot too early.
func (t *Table) find(ctx context.Context, on Conn, key id) (*Record, error) {
	var found Record
	var expires int64
	err := t.scan(ctx, on, "SELECT record, expires FROM weft_receipt WHERE id = ?"+sqlrun.Pick(t.Dialect(), "", " LOCK IN SHARE MODE", ""),
		[]any{key}, &found.Data, &expires)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	found.Left = time.Duration(expires-t.now()) * time.Microsecond
	return &found, nil
}

// claim returns the new row, or else the record that is in the way. own is the caller's
// earlier claim, if any.
func (r *Receipt) claim(ctx context.Context, key id, record []byte, window time.Duration, own *row) (*row, *Record, error) {
	t := r.table
	if err := t.unusable(); err != nil {
		return nil, nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	waiting := ctx
	if t.Dialect() == dialect.MySQL {
		var cancel context.CancelFunc
		waiting, cancel = context.WithTimeout(ctx, mysqlClaimWait)
		defer cancel()
	}
	c := &row{table: t, receipt: r, id: key, token: newToken(), due: t.after(lease), expires: t.after(window), record: record}
	found, err := r.take(waiting, c, own)
	switch {
	case err == nil && found == nil:
		if r.claims == nil {
			r.claims = map[id]*row{}
		}
		r.claims[key] = c
		return c, nil, nil
	case err == nil, errors.Is(err, ErrClaimed):
		return nil, found, err
	case waiting.Err() != nil && ctx.Err() == nil, sqlerr.Of(err).LockTimedOut():
		return nil, nil, ErrClaimed
	}
	return nil, nil, fmt.Errorf("datasource %q: claim a key in weft_receipt: %w", t.name, err)
}

func (r *Receipt) take(ctx context.Context, c, own *row) (*Record, error) {
	t, unlocked, lock := r.table, "true", []any(nil)
	if t.Dialect() == dialect.Postgres && len(r.claims) < maxAdvisoryLocks {
		unlocked, lock = "pg_try_advisory_xact_lock(?)", []any{int64(binary.BigEndian.Uint64(c.id[:]))}
	}
	const into = " INTO weft_receipt (id, token, app, due, expires, record) "
	statement := sqlrun.Pick(t.Dialect(),
		"INSERT"+into+"SELECT ?::bytea, ?::bytea, ?::text, ?::bigint, ?::bigint, ?::bytea WHERE "+unlocked+" ON CONFLICT (id) DO NOTHING",
		waitBriefly+"INSERT IGNORE"+into+"VALUES (?, ?, ?, ?, ?, ?)",
		"INSERT"+into+"VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING")
	for range 2 {
		n, err := t.exec(ctx, r.conn, statement, append([]any{c.id, c.token, t.namespace, c.due, c.expires, c.record}, lock...)...)
		if err != nil || n > 0 {
			return nil, err
		}
		if earlier := r.claims[c.id]; earlier != nil {
			return nil, c.reuse(earlier, own)
		}
		found, err := t.find(ctx, r.conn, c.id)
		if err != nil || found != nil && found.Left > 0 {
			return found, err
		}
		if found != nil { // it has expired, but may still have entries, so only its id changes
			_, err = t.exec(ctx, r.conn, "UPDATE "+t.byID()+" SET id = token WHERE id = ? AND expires <= ? AND "+unlocked, append([]any{c.id, t.now()}, lock...)...)
			if err != nil {
				return nil, err
			}
		}
	}
	return nil, ErrClaimed
}

// reuse takes over the row of an earlier claim in the same transaction, if its call has failed.
func (r *row) reuse(earlier, own *row) error {
	r.table.mu.Lock()
	defer r.table.mu.Unlock()
	if earlier != own && earlier.record != nil {
		return ErrClaimed
	}
	r.token = earlier.token
	return nil
}
