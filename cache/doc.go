// Package cache remembers methods' results.
//
//	//weft:cache name=users key="{id}" ttl=10m
//	func (u *Users) doGet(ctx context.Context, id int64) (User, error)
//
//	//weft:cache.evict name=users key="{id}"
//	func (u *Users) doRename(ctx context.Context, id int64, name string) error
//
// [Aspect], [Batch], [Put] and [Evict] are the directives, and [Cache] is the
// same thing as a plain API. All need a store, such as memstore.Use.
//
// # A hit
//
// The key is built from the arguments. It is looked up among the entries of the
// caller's group: those with the same tenant, data scope and database, and the same
// answer to every check that the body has been seen to make. The caller gets its own
// copy of the value. A call in a transaction bypasses the cache.
//
// # A miss
//
// The first caller runs the body, exactly as it would with no cache. Others who miss
// the same key wait for it. While the body runs, the cache notes what it asks about
// the caller, and the result is stored for those who would have given the same
// answers. A waiting caller whom the result or the error does not fit runs the body too.
//
// # An eviction
//
// An eviction waits until the method's writes are committed. It then drops the key's
// entries in every group and on every node, and a load that began earlier is not stored.
//
// # What the cache cannot see
//
// It follows what a body reads through weft, such as [weft.CallerFrom]. Any other
// value from the context must be in the key, or be set with [weft.WithPartition].
// "go tool weft vet" reports such reads.
package cache

import "github.com/weft/weft"

// Stage is where the cache's advice runs: inside the guards and the data scope,
// outside the lock and the transaction.
const Stage = weft.StageCache
