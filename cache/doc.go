// Package cache remembers methods' results.
//
//	//weft:cache name=users key="{id}" ttl=10m
//	func (u *Users) doGet(ctx context.Context, id int64) (User, error)
//
//	//weft:cache.evict name=users key="{id}"
//	func (u *Users) doRename(ctx context.Context, id int64, name string) error
//
// [Aspect], [Batch], [Put] and [Evict] are the directives, and [Cache] is the
// same thing as a plain API. All need a store, memstore.Use or redisstore.Use.
//
// Each caller gets its own copy of a value. Callers in different partitions,
// such as tenants, share nothing, and one eviction reaches all their copies.
// Concurrent misses load once. A load that an eviction overtakes is not stored.
// Inside a transaction reads pass the cache by, and changes wait for the commit.
package cache

import "github.com/weft/weft"

// Stage is where the cache's advice runs: inside the guards and the data scope,
// outside the lock and the transaction.
const Stage = weft.StageCache
