//go:build !race

package cache_test

import (
	"testing"

	"github.com/weft/weft/cache/internal/fixture"
	"github.com/weft/weft/wefttest"
)

func TestFlatHitAllocatesNothing(t *testing.T) {
	words, ctx := must(fixture.NewWords(wefttest.New(t))), tenant(t.Context(), "a")
	equal(t, testing.AllocsPerRun(1000, func() { must(words.Forward(ctx, "a", "b")) }), 0)
}
