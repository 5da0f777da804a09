package ruoyi

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
)

// counting answers, after the delay, with the number of the load.
func counting(delay time.Duration) *memo[int] {
	loads := make(chan int, 9)
	for i := range cap(loads) {
		loads <- i + 1
	}
	return newMemo(Config{MaxAge: 5 * time.Second, Timeout: 3 * time.Second}, func(ctx context.Context, _ int64) (int, error) {
		n := <-loads
		select {
		case <-time.After(delay):
			return n, nil
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}, func(int) int { return 1 })
}

func expect(ctx context.Context, t *testing.T, m *memo[int], want int, wantErr error) {
	t.Helper()
	if got, err := m.get(ctx, 1); got != want || !errors.Is(err, wantErr) {
		t.Errorf("got %d, %v; want %d, %v", got, err, want, wantErr)
	}
}

func TestAnswersAgeFromWhenTheyWereAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, ctx := counting(time.Second), t.Context()
		expect(ctx, t, m, 1, nil)
		time.Sleep(4*time.Second - 1)
		expect(ctx, t, m, 1, nil)
		time.Sleep(time.Nanosecond)
		expect(ctx, t, m, 2, nil)
		expect(weft.WithCaller(ctx, weft.Caller{Tenant: "other"}), t, m, 3, nil)
	})
}

func TestForgettingAlsoDropsALookupUnderWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := counting(time.Second)
		go expect(t.Context(), t, m, 1, nil)
		synctest.Wait()
		m.forget()
		time.Sleep(2 * time.Second)
		expect(t.Context(), t, m, 2, nil)
	})
}

func TestOneCallersCancellationSparesTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := counting(time.Second)
		brief, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		expect(brief, t, m, 0, context.DeadlineExceeded)
		expect(t.Context(), t, m, 1, nil)
	})
}

func TestHungLookupEndsAtItsDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		expect(t.Context(), t, counting(time.Hour), 0, context.DeadlineExceeded)
	})
}
