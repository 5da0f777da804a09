package limit_test

import (
	"runtime"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft/limit"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/wefttest"
)

func heap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMillionKeysAreBoundedAndFreeNobody(t *testing.T) {
	app, ctx := wefttest.NewOn(t, memstore.Use(memstore.LimitKeys(10_000))), t.Context()
	each := newLimiter(t, app, limit.Rule{Name: "each", Count: 3, Per: time.Hour})
	once := allow(newLimiter(t, app, limit.Rule{Name: "once", Count: 1, Per: time.Hour}), "used up")
	all := newLimiter(t, app, limit.Rule{Name: "all", Count: 1000, Per: time.Hour})
	admits(ctx, t, 3, allow(each, "blocked"))
	for _, call := range []method{once, allow(all, ""), allow(all, "")} {
		if err := call(ctx); err != nil {
			t.Fatal(err)
		}
	}

	before := heap()
	for i := range 1_000_000 {
		if _, err := each.Allow(ctx, strconv.Itoa(i)); err != nil {
			t.Fatalf("key %d: %v", i, err)
		}
	}
	if grown := heap() - before; grown > 4<<20 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
	admits(ctx, t, 0, allow(each, "blocked"))
	admits(ctx, t, 0, once)
	admits(ctx, t, 998, allow(all, ""))
}

func TestTableOfRefusedClientsRefusesNewOnesUntilTheyExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const keys = 1024
		app := wefttest.NewOn(t, memstore.Use(memstore.LimitKeys(keys)))
		l := newLimiter(t, app, limit.Rule{Name: "r", Count: 1, Per: time.Minute})
		flood := func() (admitted int) {
			for i := range 16 * keys {
				if d, _ := l.Allow(t.Context(), strconv.Itoa(i/2)); d.Allowed {
					admitted++
				}
			}
			return admitted
		}
		first, second := flood(), flood()
		time.Sleep(time.Minute)
		if later := flood(); first != keys || second != 0 || later != keys {
			t.Errorf("admitted %d, then %d, and a minute later %d", first, second, later)
		}
	})
}
