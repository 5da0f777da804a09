package weft_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/weft/weft"
)

func ExampleWithAdvisors() {
	app, err := weft.New("shop", weft.WithAdvisors(weft.Advisor{
		Name:     "trace",
		Pointcut: weft.OnMethod("Greet*"),
		Advice: func(ctx context.Context, call weft.Call) error {
			fmt.Println("calling", call.Method())
			return call.Proceed(ctx)
		},
	}))
	if err != nil {
		panic(err)
	}
	s := &shop{}
	if err := s.weave(app); err != nil {
		panic(err)
	}
	fmt.Println(s.Greet(context.Background(), "Ann"))
	// Output:
	// calling shop.Greet
	// hello Ann <nil>
}

func ExampleCodeOf() {
	err := fmt.Errorf("rename: %w", weft.Errorf(weft.NotFound, "there is no user %d", 7))
	fmt.Println(weft.CodeOf(err), errors.Is(err, weft.NotFound))
	// Output: not_found true
}
