package cache_test

import (
	"context"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/cache/internal/fixture"
	"github.com/weft/weft/txn"
)

// own is a write in a transaction that the body begins and ends.
func own(end func(*txn.Outcome) error) func(context.Context, *txn.Outcome) {
	return func(ctx context.Context, _ *txn.Outcome) {
		ctx, o := weft.WithTransaction(ctx, struct{}{})
		weft.NoteWrite(ctx, o)
		check(end(o))
	}
}

func commit(o *txn.Outcome) error   { return o.Settle(true) }
func rollBack(o *txn.Outcome) error { return o.Settle(false) }

func TestEvictionFollowsTheWritesThatBecomeVisible(t *testing.T) {
	nothing := func(context.Context, *txn.Outcome) {}
	outside := func(ctx context.Context, _ *txn.Outcome) { weft.NoteWrite(ctx, nil) }
	nested := func(ctx context.Context, outer *txn.Outcome) {
		own(func(o *txn.Outcome) error { o.Merge(outer); return nil })(ctx, outer)
	}
	for name, c := range map[string]struct {
		write         func(context.Context, *txn.Outcome)
		err           error
		end           func(*txn.Outcome) error // of the caller's transaction
		atOnce, atEnd bool
	}{
		"failure that noted nothing":         {nothing, errDown, rollBack, false, true},
		"success that noted nothing, undone": {nothing, nil, rollBack, false, true},
		"success that noted nothing":         {nothing, nil, commit, false, true},
		"failure after a bare write":         {outside, errDown, rollBack, true, false},
		"panic after a bare write":           {outside, weft.ErrPanicking, rollBack, true, false},
		"bare write, and then a commit":      {outside, nil, commit, true, true},
		"failure after its own commit":       {own(commit), errDown, rollBack, true, false},
		"failure after its own rollback":     {own(rollBack), errDown, commit, false, false},
		"its own commit is in doubt":         {own((*txn.Outcome).SettleInDoubt), errDown, rollBack, true, false},
		"failure that the caller commits":    {weft.NoteWrite, errDown, commit, false, true},
		"success that the caller undoes":     {weft.NoteWrite, nil, rollBack, false, false},
		"the caller's commit is in doubt":    {weft.NoteWrite, nil, (*txn.Outcome).SettleInDoubt, false, true},
		"savepoint that the caller commits":  {nested, errDown, commit, false, true},
	} {
		t.Run(name, func(t *testing.T) {
			withUsers(t, func(t *testing.T, users *fixture.Users, db *database) {
				evicted := func() bool {
					db.reads = nil
					must(users.Get(t.Context(), 1))
					return len(db.reads) > 0
				}
				evicted()
				ctx, outer := weft.WithTransaction(t.Context(), struct{}{})
				db.afterWrite = func(ctx context.Context, _ ...int) error {
					if c.write(ctx, outer); c.err == weft.ErrPanicking { //nolint:errorlint // it is this table's own
						panic("broken")
					}
					return c.err
				}
				weft.Protect(func() error { return users.Rename(ctx, 1, "new") }, func(err error) { equal(t, err == nil, c.err == nil) })
				equal(t, evicted(), c.atOnce)
				check(c.end(outer))
				equal(t, evicted(), c.atEnd)
			})
		})
	}
}

func TestPutOfWhichOnlyAPartIsVisibleOnlyEvicts(t *testing.T) {
	withUsers(t, func(t *testing.T, users *fixture.Users, db *database) {
		ctx, outer := weft.WithTransaction(t.Context(), struct{}{})
		db.afterWrite = func(ctx context.Context, _ ...int) error { weft.NoteWrite(ctx, nil); return nil }
		must(users.Save(ctx, user{ID: 1, Name: "new"}))
		must(users.Get(t.Context(), 1))
		check(commit(outer))
		must(users.Get(t.Context(), 1))
		db.wantReads(t, "1 1")
	})
}
