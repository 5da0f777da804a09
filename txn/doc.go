// Package txn is how concerns agree about transactions, whatever the driver.
// Applications need only //weft:tx and weft.AfterCommit.
//
// A data layer calls [Begin] when it opens a transaction, [NoteWrite] for each
// statement that may have written, and [Outcome.Settle] at the end. If it also implements
// [Manager], //weft:tx can drive it.
//
// An aspect that acts on a call's writes calls [Watch] before the call and
// [Writes.Then] after it, and is told their [Fate]:
//
//	inner, writes := txn.Watch(ctx)
//	result, err := next(inner, args)
//	writes.Then(err == nil, func(ctx context.Context, fate txn.Fate, last bool) {
//		if fate.MayBeVisible() {
//			publish(ctx)
//		}
//	})
//
// An aspect that writes in those transactions calls [Participate] in place of Watch.
package txn
