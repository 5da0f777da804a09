package auth_test

import (
	"context"
	"fmt"

	"github.com/weft/weft"
	"github.com/weft/weft/auth"
)

func ExampleRequirePerm() {
	nobody := context.Background()
	ann := weft.WithCaller(nobody, weft.Caller{User: "7", Perms: []string{"user:list"}})

	fmt.Println(auth.RequirePerm(ann, "user:list"))
	fmt.Println(weft.CodeOf(auth.RequirePerm(ann, "user:edit")))
	fmt.Println(weft.CodeOf(auth.RequirePerm(nobody, "user:list")))
	// Output:
	// <nil>
	// forbidden
	// unauthenticated
}
