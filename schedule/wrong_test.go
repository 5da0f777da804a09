package schedule_test

import (
	"testing"
	"time"

	"github.com/weft/weft/lock"
	"github.com/weft/weft/schedule"
)

func TestATickThatCannotBeGivenBackAtOnceStaysOwed(t *testing.T) {
	withEachLockStore(t, func(t *testing.T, l *lasting) {
		busy := true
		k := &ticks{then: func() error {
			if !busy {
				return nil
			}
			busy = false
			l.down.Store(true)
			time.AfterFunc(100*time.Millisecond, func() { l.down.Store(false) })
			return &lock.SkippedError{}
		}}
		l.node(t, k.job(schedule.All))
		pass(2*time.Minute + time.Second)
		k.want(t, "1m 2m")
	})
}
