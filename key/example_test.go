package key_test

import (
	"context"
	"fmt"

	"github.com/weft/weft/key"
)

// This is the template that the generator writes for key="user:{name}".
func ExampleNew() {
	template := key.New[string](
		key.Text("user:"),
		key.Value(func(_ context.Context, name string) string { return name }))

	for _, name := range []string{"ann", "ann:admin"} {
		text, err := template.Append(context.Background(), nil, name)
		fmt.Println(string(text), err)
	}
	// Output:
	// user:ann <nil>
	// user:ann%3Aadmin <nil>
}
