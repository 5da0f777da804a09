// Package schedule runs methods by the clock.
//
//	//weft:schedule cron="0 0 10 * * ?" zone=GMT+08
//	//weft:lock name=purge
//	func (u *Users) doPurge(ctx context.Context) error
//
// Without a lock a job runs on each node. With one it runs once for each tick,
// over all nodes and by the lock store's clock. A job never overlaps itself, and
// delays no other. Ticks that pass while it runs, or while no node does, are
// skipped unless it says otherwise: see [Missed].
package schedule
