//go:build !race

package limit_test

import (
	"testing"
	"time"

	"github.com/weft/weft/limit"
	"github.com/weft/weft/wefttest"
)

func TestAdmissionDoesNotAllocate(t *testing.T) {
	l := newLimiter(t, wefttest.New(t), limit.Rule{Name: "r", Count: 1e6, Per: time.Hour, By: limit.IP})
	ctx := from("2001:db8::1")
	if n := testing.AllocsPerRun(1000, func() { _, _ = l.Allow(ctx, "key") }); n != 0 {
		t.Errorf("it allocates %v times", n)
	}
}
