package lock_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/weft/weft"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/store/memstore"
)

func ExampleLocker_Do() {
	ctx := context.Background()
	app, err := weft.New("shop", memstore.Use())
	if err != nil {
		panic(err)
	}
	locker, err := lock.Of(app)
	if err != nil {
		panic(err)
	}

	settle := lock.Config{Name: "settle"}
	err = locker.Do(ctx, settle, func(held context.Context) error {
		fmt.Println("the same call chain:", locker.Do(held, settle, lock.Assert))
		fmt.Println("another is refused:", errors.Is(locker.Do(ctx, settle, lock.Assert), lock.ErrBusy))
		return nil
	})
	fmt.Println("done:", errors.Join(err, app.Stop(ctx)))
	// Output:
	// the same call chain: <nil>
	// another is refused: true
	// done: <nil>
}
