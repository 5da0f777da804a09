package integration

// The manual's recipes are compiled against this module's go.mod.
import (
	_ "github.com/google/wire"
	_ "go.uber.org/fx/fxtest"

	_ "github.com/weft/weft/grpcweft"
)
