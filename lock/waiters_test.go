package lock_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft/lock"
	"github.com/weft/weft/wefttest"
)

func TestWaitersOnOneNodeFollowEachOtherWithoutAGap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, err := lock.Of(wefttest.New(t))
		if err != nil {
			t.Fatal(err)
		}
		began := time.Now()
		var callers sync.WaitGroup
		for range 10 {
			callers.Go(func() {
				work := func(context.Context) error { time.Sleep(time.Second); return nil }
				if err := l.Do(t.Context(), lock.Config{Name: "x", Wait: time.Minute}, work); err != nil {
					t.Error(err)
				}
			})
		}
		if callers.Wait(); time.Since(began) != 10*time.Second {
			t.Errorf("ten seconds of work took %v", time.Since(began))
		}
	})
}
