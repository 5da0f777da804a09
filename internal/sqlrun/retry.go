package sqlrun

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/weft/weft/internal/retry"
	"github.com/weft/weft/internal/sqlerr"
	"github.com/weft/weft/internal/tasks"
)

// Retry calls work again while it clashes with another's, until ctx ends.
func Retry(ctx context.Context, work func() error) error {
	err := work()
	for backoff := (retry.Backoff{First: time.Millisecond, Max: 16 * time.Millisecond}); sqlerr.Of(err).Clashed(); {
		if pause := backoff.Next(); !tasks.Sleep(ctx, pause/2+rand.N(pause)) {
			break
		}
		if again := work(); again == nil || ctx.Err() == nil { // the clash explains more than the deadline
			err = again
		}
	}
	return err
}
