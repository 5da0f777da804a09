package fleet

import (
	"context"
	"testing"
	"time"

	"github.com/weft/weft/cache"
)

func TestAMapByDayAnswersTheSameAfterATripThroughRedis(t *testing.T) {
	w, url := newWorld(t), shared.Redis(t).URL()
	day := time.Date(2026, 3, 1, 0, 0, 0, 0, must(time.LoadLocation("Asia/Shanghai")))
	for node := range 2 {
		sales := must(cache.New[int, map[time.Time]int](w.app(use(url)), cache.Config{Name: "sales", TTL: time.Hour}))
		got := must(sales.Get(w.Context(), 1, func(context.Context, int) (map[time.Time]int, error) {
			return map[time.Time]int{day: 42}, nil
		}))
		if got[day] != 42 {
			t.Errorf("node %d finds %d for the day in %v, want 42", node, got[day], got)
		}
	}
}
