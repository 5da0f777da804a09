// Package retry paces the attempts at something that has failed or is busy.
package retry

import (
	"context"
	"time"

	"github.com/weft/weft/internal/tasks"
)

// A Backoff gives pauses that double from First up to Max. Each loop uses its own copy.
type Backoff struct {
	First, Max time.Duration

	last time.Duration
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
