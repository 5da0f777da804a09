package wefttest_test

import (
	"context"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/wefttest"
)

func ExampleAudited() {
	_ = func(t *testing.T) { // func TestHiringIsAudited(t *testing.T)
		app := wefttest.New(t)
		hiring, err := audit.New(app, audit.Operation{Title: "Hire"})
		if err != nil {
			t.Fatal(err)
		}
		ctx := weft.WithCaller(t.Context(), weft.Caller{User: "7"})
		if _, err := audit.Do(ctx, hiring, "Ann", func(context.Context) (int, error) { return 42, nil }); err != nil {
			t.Fatal(err)
		}

		if got := wefttest.Audited(t, app); len(got) != 1 || got[0].User != "7" {
			t.Errorf("got %v, want one record of user 7", got)
		}
	}
}
