package vary_test

import (
	"context"
	"fmt"

	"github.com/weft/weft"
	"github.com/weft/weft/vary"
)

func ExampleTracker() {
	ann := weft.WithCaller(context.Background(), weft.Caller{User: "ann"})
	bob := weft.WithCaller(context.Background(), weft.Caller{User: "bob"})
	var tracker vary.Tracker

	// A cache computes a result for Ann, and the body asks who is calling.
	inner, watcher := vary.Watch(ann)
	fmt.Println("hello", weft.CallerFrom(inner).User)
	watcher.End(ann)
	stored, err := tracker.Learn(ann, watcher)
	if err != nil {
		panic(err)
	}

	for _, ctx := range []context.Context{ann, bob} {
		group, err := tracker.Group(ctx)
		if err != nil {
			panic(err)
		}
		fmt.Println(weft.CallerFrom(ctx).User, "may have the result:", group == stored)
	}
	// Output:
	// hello ann
	// ann may have the result: true
	// bob may have the result: false
}
