package otelweft_test

import (
	"fmt"

	"github.com/weft/weft"
	"github.com/weft/weft/otelweft"
)

func ExampleUse() {
	// Spans and metrics go to the global providers, whenever those are set.
	app, err := weft.New("shop", otelweft.Use())
	fmt.Println(app.HasMetrics(), err)
	// Output: true <nil>
}
