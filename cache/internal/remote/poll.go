package remote

import (
	"context"
	"time"

	"github.com/weft/weft/cache/driver"
)

// maxReaders bounds the callers who wait in [Tier.CatchUp].
const maxReaders = 4096

// poll is run for a [driver.Log].
func (f *follower) poll(ctx context.Context) {
	t, timer := f.tier, time.NewTimer(driver.PollEvery)
	defer timer.Stop()
	for {
		var readers []chan bool
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
		case first := <-t.readers:
			for readers = append(readers, first); len(t.readers) > 0; {
				readers = append(readers, <-t.readers)
			}
		}
		timer.Reset(driver.PollEvery)
		var err error
		for began := time.Now(); err == nil && f.caughtUp.Before(began); {
			err = f.step(ctx)
		}
		t.breaker.Note(ctx, err)
		for _, reader := range readers {
			reader <- err == nil
		}
	}
}

// CatchUp reports whether this node has applied every eviction that reached the [driver.Log]
// before the call. Concurrent callers share one read.
func (t *Tier) CatchUp(ctx context.Context) bool {
	if !t.local.Trusted() {
		return false
	}
	done := make(chan bool, 1)
	select {
	case t.readers <- done:
	default:
		return false
	}
	select {
	case ok := <-done:
		return ok
	case <-time.After(StaleBound):
	case <-ctx.Done():
	}
	return false
}
