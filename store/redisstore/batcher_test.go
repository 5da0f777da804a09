package redisstore

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
)

// In a Cluster one node may hang while the others answer.
func TestQueueBehindAPartialHangEndsWithinTwoTimeouts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app, err := weft.New("test")
		if err != nil {
			t.Fatal(err)
		}
		b, err := newBatcher(app, time.Second, func(*int) int { return 1 }, func(_ context.Context, batch []*request[int, int]) {
			time.Sleep(time.Second)
			for _, r := range batch {
				r.answer = -r.question
			}
			batch[0].err = context.DeadlineExceeded
		})
		if err := errors.Join(err, app.Start(t.Context())); err != nil {
			t.Fatal(err)
		}
		var callers sync.WaitGroup
		for i := range maxQueued + maxBatch*senders*2 {
			callers.Go(func() {
				time.Sleep(time.Duration(i) * 100 * time.Microsecond)
				began := time.Now()
				answer, err := b.ask(i)
				if took := time.Since(began); took > 2*time.Second || answer != -i && !errors.Is(err, context.DeadlineExceeded) {
					t.Errorf("request %d got %d and %v after %v", i, answer, err, took)
				}
			})
		}
		callers.Wait()
		if err := app.Stop(t.Context()); err != nil {
			t.Error(err)
		}
		_, askErr := b.ask(0)
		b.post(0, func(_ int, postErr error) { err = postErr })
		if !errors.Is(askErr, weft.ErrStopped) || !errors.Is(err, weft.ErrStopped) {
			t.Errorf("after Stop: %v and %v", askErr, err)
		}
	})
}

// One script with all of them would miss its deadline, and hold Redis up for every node.
func TestLargeRecordsAreNotSentTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app, err := weft.New("test")
		if err != nil {
			t.Fatal(err)
		}
		b, err := newBatcher(app, time.Hour, (*operation).size, func(_ context.Context, batch []*pending) {
			if time.Sleep(time.Millisecond); len(batch) > 2 {
				t.Errorf("a batch has %d records of half its bound", len(batch))
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		large := operation{key: "k", swap: swap{next: strings.Repeat("x", maxBatchBytes/2)}}
		for range maxBatch {
			b.post(large, func(outcome, error) {})
		}
		if err := app.Stop(t.Context()); err != nil {
			t.Error(err)
		}
	})
}
