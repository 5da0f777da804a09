package receipt

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/redact"
	"github.com/weft/weft/internal/sqlerr"
	"github.com/weft/weft/internal/sqlrun"
)

const (
	maxMarks = 1000 // in one statement
	// maxUnmarked bounds the rows that wait for a database that is down. The rest are delivered again.
	maxUnmarked = 50_000
)

// A verdict is what a row becomes. Rows with equal verdicts share a statement.
type verdict struct {
	state    state
	keyed    bool // or else, if it is delivered and was not taken, it is deleted
	taken    bool
	attempts int64
	cause    string
	rewrite  *row // if only a part of it is left to deliver
}

func (r *row) verdict() verdict {
	if r.err == nil {
		return verdict{state: delivered, keyed: r.id != r.token, taken: r.receipt == nil}
	}
	v := verdict{state: retrying, attempts: r.attempts + 1, cause: redact.Text(r.err.Error(), maxError)}
	if errors.Is(r.err, ErrRefused) {
		v.state = refused
	}
	if r.changed {
		v.rewrite = r
	}
	return v
}

// mark records what has come of the rows that are finished.
func (t *Table) mark(ctx context.Context) error {
	t.mu.Lock()
	rows := t.finished
	t.finished = nil
	t.mu.Unlock()
	for len(rows) > 0 {
		part := rows[:min(len(rows), maxMarks)]
		err := t.batch(ctx, func(ctx context.Context, conn ownConn) error { return t.markAll(ctx, conn, part) })
		// On MySQL a replay locks its row until its transaction ends. Rather than wait, leave these to a sweep.
		if t.Dialect() == dialect.MySQL && (sqlerr.Of(err).LockTimedOut() || errors.Is(err, context.DeadlineExceeded)) {
			err = nil
		}
		t.mu.Lock()
		if err != nil {
			kept := min(len(rows), max(maxUnmarked-len(t.finished), 0))
			t.finished, part = append(t.finished, rows[:kept]...), rows[kept:]
		}
		for _, r := range part {
			t.forget(r)
		}
		t.mu.Unlock()
		if err != nil {
			return err
		}
		rows = rows[len(part):]
	}
	return nil
}

func (t *Table) forget(r *row) {
	if delete(t.active, r.token); r.receipt == nil {
		t.taken--
	}
	if r.err == nil {
		return
	}
	if r.attempts == 0 && (!t.failing() || errors.Is(r.err, ErrRefused)) {
		t.log().Error("weft: a receipt could not be delivered, and stays in weft_receipt to be tried again", "error", r.err)
	}
	if !errors.Is(r.err, ErrRefused) {
		t.failure, t.failedAt = r.err, time.Now()
	}
}

func (t *Table) markAll(ctx context.Context, conn ownConn, rows []*row) error {
	groups := map[verdict][]*row{}
	for _, r := range rows {
		v := r.verdict()
		groups[v] = append(groups[v], r)
	}
	for v, rows := range groups {
		statement, args := t.statementFor(v)
		if err := t.execOn(ctx, conn, rows, statement, args...); err != nil {
			return err
		}
	}
	return nil
}

// statementFor returns the start of the statement that stores a verdict. It does not change a
// row that another node has delivered meanwhile.
func (t *Table) statementFor(v verdict) (string, []any) {
	update := "UPDATE " + t.byID() + " SET "
	const cleared, undelivered = "state = 3, owed = NULL, error = NULL, ", " WHERE state <> 3 AND "
	switch {
	case v.state == delivered && v.taken:
		until := t.after(keepDelivered)
		return update + cleared + "due = CASE WHEN expires > ? THEN expires ELSE ? END" + undelivered, []any{until, until}
	case v.state == delivered && v.keyed:
		return update + cleared + "due = expires WHERE ", nil
	case v.state == delivered:
		return t.deleteByID() + " WHERE ", nil
	}
	pause := time.Duration(min(v.attempts-1, 2)) * time.Second // at first, another node may try at once
	if v.state == refused {
		pause = min(time.Second<<min(v.attempts-1, 6), time.Minute)
	}
	update, args := update+"state = ?, attempts = ?, error = ?, due = ?", []any{int64(v.state), v.attempts, v.cause, t.after(pause)}
	if v.rewrite != nil {
		update, args = update+", owed = ?", append(args, encodeOwed(v.rewrite.items))
	}
	return update + undelivered, args
}

// execOn runs a statement on the given rows, by adding the condition that finds them. It also
// searches by token, since an expired key's row gets its token as its id when the key is
// claimed again.
func (t *Table) execOn(ctx context.Context, conn ownConn, rows []*row, statement string, args ...any) error {
	found, tokens := make(ids, len(rows)), make(ids, len(rows))
	for i, r := range rows {
		found[i], tokens[i] = r.id, r.token
	}
	statement = sqlrun.Pick(t.Dialect(), "", waitBriefly, "") + statement + "id ? AND token ?"
	n, err := t.exec(ctx, conn, statement, append(slices.Clip(args), found, tokens)...)
	if err == nil && n < int64(len(rows)) && !slices.Equal(found, tokens) {
		_, err = t.exec(ctx, conn, statement, append(args, tokens, tokens)...)
	}
	return err
}

// renew keeps other nodes from the rows that running calls hold, and their keys from expiring.
func (t *Table) renew(ctx context.Context) error {
	var rows []*row
	soon, due := t.after(lease-sweepEvery), t.after(lease)
	t.mu.Lock()
	for _, r := range t.active {
		if r.held() && r.due < soon {
			rows, r.due, r.expires = append(rows, r), due, max(r.expires, due)
		}
	}
	t.mu.Unlock()
	for part := range slices.Chunk(rows, maxMarks) {
		err := t.batch(ctx, func(ctx context.Context, conn ownConn) error {
			return t.execOn(ctx, conn, part, "UPDATE "+t.byID()+" SET due = ?, expires = CASE WHEN expires > ? THEN expires ELSE ? END WHERE state = 0 AND ", due, due, due)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
