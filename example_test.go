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

func ExampleNew() {
	ctx := context.Background()
	app, err := weft.New("shop") // options give it a store, an audit trail and so on
	if err != nil {
		panic(err)
	}
	// Weave your services here. A component of your own can start and stop with the App.
	err = app.AddHook(ctx, weft.Hook{
		Name:  "mailer",
		Start: func(context.Context) error { fmt.Println("mailer started"); return nil },
		Stop:  func(context.Context) error { fmt.Println("mailer stopped"); return nil },
	})
	if err != nil {
		panic(err)
	}

	if err := app.Start(ctx); err != nil {
		panic(err)
	}
	fmt.Println("serving")
	if err := app.Stop(ctx); err != nil {
		panic(err)
	}
	// Output:
	// mailer started
	// serving
	// mailer stopped
}

func ExampleWithCaller() {
	// Login middleware does this, after it has verified the user.
	ctx := weft.WithCaller(context.Background(), weft.Caller{User: "7", Name: "Ann", Tenant: "acme"})

	fmt.Println(weft.CallerFrom(ctx).Name, "of", weft.Tenant(ctx))
	// Output: Ann of acme
}
