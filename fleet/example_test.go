package fleet_test

import (
	"context"
	"fmt"
	"time"

	"github.com/weft/weft/fleet"
)

func ExampleStore() {
	ctx := context.Background()
	store := fleet.Memory() // a service uses fleet.Of(app)

	// Each node tries to change the value from "" to its name. Only the first finds "".
	for _, node := range []string{"a", "b"} {
		found, err := store.Swap(ctx, "importer", "", node, time.Hour)
		if err != nil {
			panic(err)
		}
		fmt.Println(node, "has won:", found == "")
	}
	fmt.Println(fleet.Load(ctx, store, "importer"))
	// Output:
	// a has won: true
	// b has won: false
	// a <nil>
}
