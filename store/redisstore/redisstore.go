// Package redisstore keeps state in Redis, which makes the directives right
// across all nodes of a service.
//
// It works with Redis 6.2 or later and with Valkey: standalone, under Sentinel or
// as a Cluster. Locks have ShedLock's keys, and all others begin with the App's
// name and ":weft:".
//
// Most of its tests need real servers, so they are in the module integration: see fleet, guards
// and locks there.
package redisstore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/rueidis"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/fleet"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/lock"
)

const defaultTimeout = 500 * time.Millisecond

// An Option changes a default of [Use] or [UseClient].
type Option func(*config)

type config struct {
	timeout                     time.Duration
	cache                       driver.Bounds
	limit                       limit.Bounds
	lockPrefix, lockEnvironment string
	mayEvict                    bool
	configure                   []func(*rueidis.ClientOption)
}

// Timeout bounds each round trip to Redis. The default is 500 ms.
func Timeout(d time.Duration) Option { return func(c *config) { c.timeout = d } }

// CacheBytes bounds the local tier of all caches together. The default is 256 MiB.
func CacheBytes(bytes int64) Option { return func(c *config) { c.cache.MaxBytes = bytes } }

// CacheEntryBytes sets the size of the largest cache entry. A larger result is
// returned but not stored. The default is 4 MiB.
func CacheEntryBytes(bytes int64) Option { return func(c *config) { c.cache.MaxEntryBytes = bytes } }

// LimitKeys bounds how many clients and keys each node remembers for all limits
// together, to refuse them by itself and to go on while Redis is down. The default
// is 262,144.
func LimitKeys(n int) Option { return func(c *config) { c.limit.MaxKeys = n } }

// LockKeys sets the parts of ShedLock's key, PREFIX:ENVIRONMENT:NAME, to match
// Java peers. The defaults are ShedLock's: "job-lock" and "default".
func LockKeys(prefix, environment string) Option {
	return func(c *config) { c.lockPrefix, c.lockEnvironment = prefix, environment }
}

// AllowEviction lets locks and dedupe use a Redis whose maxmemory-policy evicts keys. When
// that is full, a lock may get a second holder, and a duplicate outside a transaction may run.
func AllowEviction() Option { return func(c *config) { c.mayEvict = true } }

// Configure changes the options of the client that [Use] makes, for what a URL
// cannot say, such as a certificate authority.
func Configure(change func(*rueidis.ClientOption)) Option {
	return func(c *config) { c.configure = append(c.configure, change) }
}

// Use makes Redis the App's store. [weft.New] connects, and [weft.App.Stop]
// disconnects. A Cluster is recognised from any of its nodes.
//
//	redis://user:password@host:6379/0
//	rediss://host                                        with TLS
//	redis://host1?addr=host2:6379                        several nodes to start from
//	redis://:password@sentinel:26379?master_set=name     Sentinel
//
// Sentinels that need a login take sentinel_username and sentinel_password.
func Use(url string, options ...Option) weft.Option {
	return weft.GeneralStore(func(app *weft.App) error {
		c, err := newConfig(options)
		if err != nil {
			return err
		}
		client, err := connect(url, c)
		if err != nil {
			return err
		}
		closeClient := func(context.Context) error { client.Close(); return nil }
		if err := app.AddHook(context.Background(), weft.Hook{Name: "redis", Stop: closeClient}); err != nil {
			return errors.Join(err, closeClient(context.Background()))
		}
		return install(app, client, c)
	})
}

// UseClient is [Use] with a client of your own, which you close after the App
// has stopped. It must not send reads to replicas.
func UseClient(client rueidis.Client, options ...Option) weft.Option {
	return weft.GeneralStore(func(app *weft.App) error {
		c, err := newConfig(options)
		switch {
		case err != nil:
			return err
		case client == nil:
			return errors.New("redisstore: the client is nil; pass the result of rueidis.NewClient")
		case len(c.configure) > 0:
			return errors.New("redisstore: Configure cannot change a client that exists; leave it out, or call Use")
		}
		return install(app, client, c)
	})
}

func newConfig(options []Option) (config, error) {
	c := config{timeout: defaultTimeout, lockPrefix: "job-lock", lockEnvironment: "default"}
	for _, option := range options {
		option(&c)
	}
	if c.timeout <= 0 {
		return c, fmt.Errorf("redisstore: the timeout is %v; give a positive duration", c.timeout)
	}
	return c, nil
}

func install(app *weft.App, client rueidis.Client, c config) error {
	s := &server{client: client, prefix: app.Name() + ":weft:", timeout: c.timeout}
	s.memory.mayEvict = c.mayEvict
	o, err := newOperations(app, s)
	if err = errors.Join(err, s.watchMemory(app)); err == nil {
		err = weft.Options(
			cache.UseStore(&tier{server: s}, c.cache),
			limit.UseStore(counters{o}, c.limit),
			dedupe.UseStore(newSubmissions(o)),
			fleet.UseStore(state{o}),
			lock.UseStore(locks{o, c.lockPrefix + ":" + c.lockEnvironment + ":"}),
		)(app)
	}
	if err != nil {
		return fmt.Errorf("redisstore: %w", err)
	}
	return nil
}
