package txn_test

import (
	"context"
	"fmt"

	"github.com/weft/weft/txn"
)

func ExampleWatch() {
	// A data layer begins a transaction.
	ctx, outcome := txn.Begin(context.Background(), "the driver's handle")

	// An aspect watches a call, in which the data layer reports a write.
	inner, writes := txn.Watch(ctx)
	txn.NoteWrite(inner, outcome)
	writes.Then(true, func(_ context.Context, fate txn.Fate, _ bool) {
		fmt.Println("visible:", fate.MayBeVisible())
	})

	fmt.Println("committing")
	if err := outcome.Settle(true); err != nil {
		panic(err)
	}
	// Output:
	// committing
	// visible: true
}
