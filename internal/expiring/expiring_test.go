package expiring_test

import (
	"errors"
	"runtime"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft/internal/expiring"
)

func heap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMillionKeysAreBoundedAndDropNoLiveEntry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const bound = 1 << 20
		m, before := expiring.New(bound), heap()
		if _, err := m.Swap(t.Context(), "kept", "", "a", time.Hour); err != nil {
			t.Fatal(err)
		}
		stored := 0
		for i := range 1_000_000 {
			if i%100_000 == 0 {
				time.Sleep(time.Minute)
			}
			if _, err := m.Swap(t.Context(), strconv.Itoa(i), "", "v", time.Minute); err == nil {
				stored++
			} else if !errors.Is(err, expiring.ErrFull) {
				t.Fatal(err)
			}
		}
		if grown := heap() - before; grown > 2*bound || stored < 70_000 || stored > 90_000 {
			t.Errorf("the heap grew by %d bytes, and %d were stored; want room for about 8,000 each minute", grown, stored)
		}
		if found, err := m.Swap(t.Context(), "kept", "a", "a longer successor", time.Hour); found != "a" || err != nil {
			t.Errorf("got %q, %v", found, err)
		}
	})
}
