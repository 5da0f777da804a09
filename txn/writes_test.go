package txn_test

import (
	"context"
	"strings"
	"testing"

	"github.com/weft/weft/txn"
)

// own writes in a transaction that the call itself begins and ends.
func own(ctx context.Context, end func(*txn.Outcome) error) {
	ctx, o := txn.Begin(ctx, nil)
	txn.NoteWrite(ctx, o)
	_ = end(o)
}

func commit(o *txn.Outcome) error   { return o.Settle(true) }
func rollBack(o *txn.Outcome) error { return o.Settle(false) }

func TestThenTellsTheFateOfACallsWrites(t *testing.T) {
	type body = func(ctx context.Context, enclosing *txn.Outcome)
	nothing := func(context.Context, *txn.Outcome) {}
	inDoubt := (*txn.Outcome).SettleInDoubt
	for name, c := range map[string]struct {
		body      body
		succeeded bool
		end       func(*txn.Outcome) error // of the enclosing transaction
		want      string                   // "|" is that end, and "." marks the last report
	}{
		"a failure that wrote nothing":    {nothing, false, commit, "none. |"},
		"a success that reported nothing": {nothing, true, commit, "| committed."},
		"a write that is rolled back":     {txn.NoteWrite, true, rollBack, "| rolled back."},
		"a commit without an answer":      {txn.NoteWrite, true, inDoubt, "| unknown."},
		"a failure after a bare write":    {func(ctx context.Context, _ *txn.Outcome) { txn.NoteWrite(ctx, nil) }, false, rollBack, "committed. |"},
		"a failure after its rollback":    {func(ctx context.Context, _ *txn.Outcome) { own(ctx, rollBack) }, false, commit, "rolled back. |"},
		"a second attempt that commits":   {func(ctx context.Context, _ *txn.Outcome) { own(ctx, rollBack); own(ctx, commit) }, true, rollBack, "committed. |"},
		"writes in two transactions": {func(ctx context.Context, enclosing *txn.Outcome) {
			own(ctx, commit)
			txn.NoteWrite(ctx, enclosing)
		}, true, rollBack, "committed | partial."},
		"a savepoint that is released": {func(ctx context.Context, enclosing *txn.Outcome) {
			own(ctx, func(o *txn.Outcome) error { o.Merge(enclosing); return nil })
		}, false, commit, "| committed."},
	} {
		t.Run(name, func(t *testing.T) {
			var events []string
			ctx, cancel := context.WithCancel(t.Context())
			ctx, enclosing := txn.Begin(ctx, nil)
			inner, writes := txn.Watch(ctx)
			c.body(inner, enclosing)
			cancel()
			writes.Then(c.succeeded, func(ctx context.Context, fate txn.Fate, last bool) {
				if txn.Begun(ctx) || ctx.Err() != nil {
					t.Error("the context is in a transaction, or is cancelled")
				}
				events = append(events, fate.String()+map[bool]string{true: "."}[last])
			})
			if got, want := writes.WaitsFor(ctx), !strings.HasSuffix(c.want, "|"); got != want {
				t.Errorf("WaitsFor is %t", got)
			}
			events = append(events, "|")
			if err := c.end(enclosing); err != nil {
				t.Fatal(err)
			}
			if got := strings.Join(events, " "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
