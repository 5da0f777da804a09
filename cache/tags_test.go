package cache_test

import (
	"errors"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/cache/internal/fixture"
	"github.com/weft/weft/wefttest"
)

func TestATagEvictsTheListsThatMentionItAtTheCommit(t *testing.T) {
	app, ctx := wefttest.New(t), t.Context()
	c := must(fixture.WeaveCatalog(app, map[string][]int{"a:1": {1, 2}, "b": {2, 3}, "c": {4}}))
	loads := func(want int) {
		t.Helper()
		c.Loads = 0
		for _, shelf := range []string{"a:1", "b", "c", "new"} {
			if _, err := c.List(ctx, shelf); err != nil && !errors.Is(err, weft.NotFound) {
				t.Fatal(err)
			}
		}
		equal(t, c.Loads, want)
	}
	loads(4)
	loads(0)
	inTx, outcome := weft.WithTransaction(ctx, "tx")
	check(c.Change(inTx, 2, 9))
	loads(0)
	check(outcome.Settle(true))
	loads(2)
	check(errors.Join(c.Stock(ctx, "new", 5), c.Stock(ctx, "a:1", 1)))
	loads(2)

	equal(t, must(c.Page(ctx, "c")), []int{4})
	check(c.Stock(ctx, "c", 6))
	equal(t, must(c.Page(ctx, "c")), []int{6}) // which was built from that list a moment ago

	check(fixture.WeaveStray(app))
	wantError(t, app.Start(ctx), `nothing is cached with the tag "products:{int}"`)
}
