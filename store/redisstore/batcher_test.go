package redisstore

import (
	"context"
	"errors"
	"strconv"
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
		b, err := newBatcher(app, time.Second, func(_ context.Context, batch []*request) {
			time.Sleep(time.Second)
			for _, r := range batch {
				r.args = []string{r.key}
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
				r := &request{key: strconv.Itoa(i)}
				b.ask(r)
				answer, err := strings.Join(r.args, ""), r.err
				if took := time.Since(began); took > 2*time.Second || answer != strconv.Itoa(i) && !errors.Is(err, context.DeadlineExceeded) {
					t.Errorf("request %d got %q and %v after %v", i, answer, err, took)
				}
			})
		}
		callers.Wait()
		if err := app.Stop(t.Context()); err != nil {
			t.Error(err)
		}
		asked, posted := &request{}, &request{}
		b.ask(asked)
		b.post(posted, func() { err = posted.err })
		if !errors.Is(asked.err, weft.ErrStopped) || !errors.Is(err, weft.ErrStopped) {
			t.Errorf("after Stop: %v and %v", asked.err, err)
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
		b, err := newBatcher(app, time.Hour, func(_ context.Context, batch []*request) {
			if time.Sleep(time.Millisecond); len(batch) > 2 {
				t.Errorf("a batch has %d records of half its bound", len(batch))
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		large := strings.Repeat("x", maxBatchBytes/2)
		for range maxBatch {
			b.post(swapRequest("k", "", large, time.Hour), func() {})
		}
		if err := app.Stop(t.Context()); err != nil {
			t.Error(err)
		}
	})
}
