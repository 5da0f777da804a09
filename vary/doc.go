// Package vary tells what a result depends on besides its arguments, so that a
// cache never gives it to a caller who would have got another. It is for authors
// of aspects. Applications need only weft.WithCaller and weft.WithPartition.
//
// Some of it is known before the call, such as the tenant. That is the [Partition].
//
// The rest shows while the body runs: it checks a permission, or asks who is
// calling. As with HTTP's Vary header, the code that does so reports a [Dimension]
// with [On]. A cache collects the reports with a [Watcher], and a [Tracker] turns
// them into the name of the group of callers who may share the result:
//
//	group, err := tracker.Group(ctx) // look under this name
//	…
//	inner, watcher := vary.Watch(ctx)
//	result, err := next(inner, args)
//	watcher.End(ctx)
//	group, err = tracker.Learn(ctx, watcher) // store under this name
package vary
