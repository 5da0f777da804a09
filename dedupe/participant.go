package dedupe

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"github.com/weft/weft/receipt"
	"github.com/weft/weft/txn"
)

// A participant is an Attempt as its transactions see it.
type participant Attempt

// Enter claims the key.
func (p *participant) Enter(ctx context.Context, tx *txn.Outcome) error {
	a := (*Attempt)(p)
	if is, _, err := a.Duplicate(); is {
		return cmp.Or(err, ErrDuplicate)
	}
	r := a.guard.engine.outbox.In(tx)
	if r == nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		return a.unguarded
	}
	found, err := a.key.Claim(ctx, r, []byte(a.id.doneRecord(nil)))
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case errors.Is(err, receipt.ErrClaimed):
		a.duplicate = &duplicate{err: ErrInProgress}
		if errors.Is(a.unguarded, ErrKeyReused) {
			a.duplicate.err = ErrKeyReused
		}
	case err != nil:
		return err
	case found != nil:
		a.duplicate = &duplicate{record: found}
		a.duplicate.result, a.duplicate.err = a.id.read(string(found.Data), a.submission)
	default:
		a.unguarded = nil
		return nil
	}
	return cmp.Or(a.duplicate.err, ErrDuplicate)
}

// Returned lets the result be committed with the data.
func (p *participant) Returned(result any) {
	a := (*Attempt)(p)
	encoded := a.codec.encode(result)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.setResult(encoded)
}

// setResult seals a result only once, so that the record need not be amended.
func (a *Attempt) setResult(result []byte) {
	if a.record == "" || !bytes.Equal(result, a.result) || (result == nil) != (a.result == nil) {
		a.result, a.record = result, a.id.doneRecord(result)
	}
}

// Prepare gives the claim up if the transaction has done nothing that a retry would repeat.
func (p *participant) Prepare(_ context.Context, tx *txn.Outcome, part txn.Part) {
	a := (*Attempt)(p)
	a.mu.Lock()
	succeeded, decided, record := a.succeeded, a.decided, a.record
	a.mu.Unlock()
	switch r := a.guard.engine.outbox.In(tx); {
	case succeeded || part.Returned && !decided:
		a.key.Write(r, []byte(record), false)
	case part.Wrote:
		a.key.Write(r, []byte(a.id.doneRecord(nil)), !decided)
	}
}
