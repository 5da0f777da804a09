// Package retry paces the attempts at something that has failed or is busy.
package retry

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"github.com/weft/weft/internal/tasks"
)

// A Backoff gives pauses that double from First up to Max. Each loop uses its own copy.
type Backoff struct {
	First, Max time.Duration

	last time.Duration
}

// After returns the pause after a failed attempt, from 1. It doubles from first up to longest, and
// chance adds up to a quarter, so that callers who failed together do not return together.
func After(attempt int, first, longest time.Duration) time.Duration {
	pause := min(longest, math.MaxInt64/2)
	if doublings := attempt - 1; first <= pause>>doublings {
		pause = first << doublings
	}
	return pause + rand.N(pause/4+1)
}

// Next returns the next pause.
func (b *Backoff) Next() time.Duration {
	b.last = min(max(2*b.last, b.First), b.Max)
	return b.last
}

// Reset starts again from First, after progress.
func (b *Backoff) Reset() { b.last = 0 }

// Sleep waits for the next pause, and reports false if ctx has ended first.
func (b *Backoff) Sleep(ctx context.Context) bool { return tasks.Sleep(ctx, b.Next()) }
