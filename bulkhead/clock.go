package bulkhead

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/lock"
)

// A clock tells the time of the App's store, so that nodes' clocks need not agree.
type clock struct {
	ledger lock.Ledger

	mu                   sync.Mutex
	localTime, storeTime time.Time // of the last reading
}

func (c *clock) open(app *weft.App) error {
	locker, err := lock.Of(app)
	if err != nil {
		return errors.New("fleet=true needs a store; pass memstore.Use(), sqlstore.Use(config) or redisstore.Use(url) to weft.New")
	}
	c.ledger = locker.Ledger()
	return nil
}

func (c *clock) now(ctx context.Context) (time.Time, error) {
	c.mu.Lock()
	localTime, storeTime := c.localTime, c.storeTime
	c.mu.Unlock()
	if since := time.Since(localTime); since < time.Minute {
		return storeTime.Add(since), nil
	}
	now, err := c.ledger.Now(ctx)
	if err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.localTime, c.storeTime = time.Now(), now
	}
	return now, err
}
