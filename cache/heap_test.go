package cache_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/weft/weft/cache"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/wefttest"
)

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // which empties the pools
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkHeap reports the live heap over the bound, after ten times as many
// keys as fit. It is how localcache's overhead is measured.
func BenchmarkHeap(b *testing.B) {
	const roughOverhead = 500
	for _, bound := range []int{16 << 20, 24 << 20} {
		for _, size := range []int{0, 200, 5000} {
			b.Run(fmt.Sprintf("bound=%dMiB/value=%d", bound>>20, size), func(b *testing.B) {
				before := liveHeap()
				c := must(cache.New[int, string](wefttest.NewOn(b, memstore.Use(memstore.CacheBytes(int64(bound)))), cache.Config{Name: "c", TTL: hour.TTL}))
				load := func(context.Context, int) (string, error) { return strings.Repeat("a", size), nil }
				for b.Loop() {
					for id := range 10 * bound / (size + roughOverhead) {
						must(c.Get(b.Context(), id, load))
					}
				}
				b.ReportMetric((liveHeap()-before)/float64(bound), "heap/bound")
				runtime.KeepAlive(c)
			})
		}
	}
}
