package sqlfleet

import (
	"context"
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/store/redisstore"
)

// BenchmarkStores times one node on each store. The databases wait for the disk, and Redis does not.
func BenchmarkStores(b *testing.B) {
	b.Run("redis", func(b *testing.B) { timeStore(b, redisstore.Use(servertest.Redis(b).URL())) })
	for _, kind := range servers.Kinds() {
		b.Run(string(kind), func(b *testing.B) {
			timeStore(b, use(servertest.Database(b, servertest.Keep(servers.Start(kind, servers.Options{Durable: true}))(b))))
		})
	}
}

func timeStore(b *testing.B, store weft.Option) {
	app := node(b, store)
	limiter, guard := must(limit.New(app, limit.Rule{Name: "r", Count: 1 << 30, Per: time.Hour})), must(dedupe.New(app, dedupe.Config{Name: "g", Within: time.Hour}))
	prices, locker, nothing := pricesOf(app), must(lock.Of(app)), func(context.Context) error { return nil }
	var serial atomic.Int64
	next := func(keys int64) string { return strconv.FormatInt(serial.Add(1)%keys, 10) }
	for _, work := range []struct {
		name string
		call func() error
	}{
		{"limit", func() error { _, err := limiter.Allow(ann, next(10_000)); return err }},
		{"limit-hot", func() error { _, err := limiter.Allow(ann, ""); return err }},
		{"dedupe", func() error { return guard.Do(ann, dedupe.Submission{Key: next(1 << 62)}, nothing) }},
		{"lock", func() error { return locker.Do(ann, lock.Config{Name: next(10_000)}, nothing) }},
		{"evict", func() error { prices.Evict(ann, next(10_000)); return nil }},
	} {
		for _, callers := range []int{1, 64} {
			b.Run(fmt.Sprintf("%s/callers=%d", work.name, callers), func(b *testing.B) {
				var begun atomic.Int64
				together(callers, func(int) {
					for begun.Add(1) <= int64(b.N) {
						if err := work.call(); err != nil {
							b.Error(err)
						}
					}
				})
				b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "calls/s")
			})
		}
	}
}
