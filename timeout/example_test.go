package timeout_test

import (
	"context"
	"fmt"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/timeout"
)

func ExampleDo() {
	err := timeout.Do(context.Background(), time.Millisecond, func(ctx context.Context) error {
		<-ctx.Done() // stands for a slow call that takes the context
		return ctx.Err()
	})
	fmt.Println(weft.CodeOf(err))
	// Output: timeout
}
