package audit_test

import (
	"slices"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
)

func TestBadQueriesAreRefused(t *testing.T) {
	now := time.Now()
	for _, q := range []audit.Query{
		{Limit: -1}, {Limit: audit.MaxLimit + 1}, {From: now, To: now.Add(-1)},
		{Kinds: []audit.Kind{3}}, {Actions: []audit.Action{1, 10}}, {Statuses: []audit.Status{2}},
	} {
		if _, err := q.Resolve(t.Context()); weft.CodeOf(err) != weft.Invalid {
			t.Errorf("%+v: got %v", q, err)
		}
	}
}

func TestSpanHoldsExactlyThePeriod(t *testing.T) {
	holds := func(q audit.Query, at time.Time) bool {
		low, high := q.Span()
		id := audit.NewID(at)
		return slices.Compare(low[:], id[:]) <= 0 && slices.Compare(id[:], high[:]) < 0
	}
	for i := range 2000 {
		at := time.UnixMicro(1_800_000_000_000_000 + int64(i))
		if !holds(audit.Query{From: at, To: at.Add(1)}, at) || holds(audit.Query{To: at}, at) || holds(audit.Query{From: at.Add(1)}, at) {
			t.Fatalf("wrong span around %v", at)
		}
	}
	past, future := time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(20000, 1, 1, 0, 0, 0, 0, time.UTC)
	if now := time.Now(); !holds(audit.Query{From: past, To: future}, now) || holds(audit.Query{To: past}, now) || holds(audit.Query{From: future}, now) {
		t.Error("wrong span for times that no id can hold")
	}
}
