package batch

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

const senders = 2

// In a Cluster one node may hang while the others answer.
func TestQueueBehindAPartialHangEndsWithinTwoTimeouts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app, err := weft.New("test")
		if err != nil {
			t.Fatal(err)
		}
		b, err := New(app, senders, time.Second, func(*int) int { return 1 }, func(_ context.Context, batch []*Request[int, int]) {
			time.Sleep(time.Second)
			for _, r := range batch {
				r.Answer = -r.Question
			}
			batch[0].Err = context.DeadlineExceeded
		})
		if err := errors.Join(err, app.Start(t.Context())); err != nil {
			t.Fatal(err)
		}
		var callers sync.WaitGroup
		for i := range maxQueued + maxBatch*senders*2 {
			callers.Go(func() {
				time.Sleep(time.Duration(i) * 100 * time.Microsecond)
				began := time.Now()
				answer, err := b.Ask(i)
				if took := time.Since(began); took > 2*time.Second || answer != -i && !errors.Is(err, context.DeadlineExceeded) {
					t.Errorf("request %d got %d and %v after %v", i, answer, err, took)
				}
			})
		}
		callers.Wait()
		if err := app.Stop(t.Context()); err != nil {
			t.Error(err)
		}
		_, askErr := b.Ask(0)
		b.Post(0, func(_ int, postErr error) { err = postErr })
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
		b, err := New(app, senders, time.Hour, func(s *string) int { return len(*s) }, func(_ context.Context, batch []*Request[string, int]) {
			if time.Sleep(time.Millisecond); len(batch) > 2 {
				t.Errorf("a batch has %d records of half its bound", len(batch))
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		large := strings.Repeat("x", maxBatchBytes/2)
		for range maxBatch {
			b.Post(large, func(int, error) {})
		}
		if err := app.Stop(t.Context()); err != nil {
			t.Error(err)
		}
	})
}
