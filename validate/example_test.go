package validate_test

import (
	"context"
	"fmt"

	"github.com/weft/weft"
	"github.com/weft/weft/validate"
)

type Purchase struct{ Count int }

func (p Purchase) Validate() error {
	if p.Count < 1 {
		return weft.BadField("count", "count must be at least 1")
	}
	return nil
}

func ExampleDo() {
	ctx := context.Background()
	app, err := weft.New("shop")
	if err != nil {
		panic(err)
	}
	defer func() { _ = app.Stop(ctx) }()

	fmt.Println(validate.Do(ctx, app, Purchase{Count: 2}))
	err = validate.Do(ctx, app, Purchase{})
	fmt.Printf("%s: %v\n", weft.CodeOf(err), err)
	// Output:
	// <nil>
	// invalid: count must be at least 1
}
