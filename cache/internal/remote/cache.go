package remote

import (
	"context"
	"errors"
	"time"

	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/cache/internal/local"
)

// A Cache is one named cache in the store. Its methods are those of [driver.Store].
// They return nil if the store cannot be used, and the caller goes on without it.
type Cache struct {
	Name  string
	Local *local.Space
	// AddHandlerKeys completes an eviction.
	AddHandlerKeys func(*driver.Eviction)
	Warn           func(ctx context.Context, message string, err error)

	tier    *Tier
	backlog backlog
}

// usable is false while there are missed evictions, since entries may then be stale.
func (c *Cache) usable() bool { return !c.Behind() && c.tier.breaker.Up() }

// Read gives up when ctx ends.
func (c *Cache) Read(ctx context.Context, refs []driver.Ref, withTTL bool) []driver.Item {
	if c.usable() {
		if items, err := c.tier.store.Read(ctx, c.Name, refs, withTTL); c.tier.breaker.Note(ctx, err) {
			return items
		}
	}
	return nil
}

// Claim is not interrupted, or it could leave a lease that nobody hands in.
func (c *Cache) Claim(ctx context.Context, refs []driver.Ref) []driver.Item {
	if ctx.Err() == nil && c.usable() {
		ctx = context.WithoutCancel(ctx)
		items, err := c.tier.store.Claim(ctx, c.Name, refs)
		if errors.Is(err, driver.ErrFull) {
			c.Warn(ctx, "results are returned but not cached", err)
		} else if c.tier.breaker.Note(ctx, err) {
			return items
		}
	}
	return nil
}

// Stamps needs a store for which [Tier.CanStamp].
func (c *Cache) Stamps(ctx context.Context, keys []string, keep time.Duration) []driver.Stamp {
	if ctx.Err() == nil && c.usable() {
		stamps, err := c.tier.store.(driver.Stamper).Stamps(ctx, c.Name, keys, keep)
		if !errors.Is(err, driver.ErrFull) && c.tier.breaker.Note(ctx, err) {
			return stamps
		}
	}
	return nil
}

// CanStamp reports whether the store is a [driver.Stamper].
func (t *Tier) CanStamp() bool {
	_, ok := t.store.(driver.Stamper)
	return ok
}

// Write is not interrupted either.
func (c *Cache) Write(ctx context.Context, writes []driver.Write) []bool {
	ctx = context.WithoutCancel(ctx)
	if accepted, err := c.tier.store.Write(ctx, c.Name, writes); c.tier.breaker.Note(ctx, err) {
		return accepted
	}
	return nil
}

// Evict evicts now or, if it cannot, in the background.
func (c *Cache) Evict(ctx context.Context, e driver.Eviction) {
	c.send(ctx, e, func(e driver.Eviction) error { return c.tier.log.Evict(ctx, e) })
}

// Replace is [Cache.Evict] by a writer that began at the given time. It returns a
// ticket for the new value, unless another write may have overlapped this one.
func (c *Cache) Replace(ctx context.Context, key string, began time.Time) (ticket string) {
	c.send(ctx, driver.Eviction{Keys: []string{key}}, func(e driver.Eviction) error {
		given, quiet, err := c.tier.store.Replace(ctx, e)
		if err == nil && quiet > time.Since(began) {
			ticket = given
		}
		return err
	})
	return ticket
}

func (c *Cache) send(ctx context.Context, e driver.Eviction, send func(driver.Eviction) error) {
	err := errors.New("the store is down")
	if c.tier.breaker.Up() {
		if err = send(c.complete(e)); c.tier.breaker.Note(ctx, err) {
			return
		}
	}
	// The write that it follows has happened, so this is not the caller's failure.
	c.Warn(ctx, "an eviction has not reached the store, and is retried", err)
	c.postpone(e)
}

func (c *Cache) complete(e driver.Eviction) driver.Eviction {
	e.Cache, e.Origin = c.Name, c.tier.origin
	c.AddHandlerKeys(&e)
	return e
}
