package main

// Generated code and its users import these packages. Importing them here as
// well lets the tool line of a go.mod keep their dependencies in go.sum and
// vendor/ before anything has been generated.
import (
	_ "github.com/weft/weft/cache"
	_ "github.com/weft/weft/datasource"
	_ "github.com/weft/weft/store/memstore"
	_ "github.com/weft/weft/tx"
	_ "github.com/weft/weft/wefttest"
)

// builtins returns the aspect packages that a directive can name without an import.
func builtins() []string {
	return []string{
		"github.com/weft/weft/auth",
		"github.com/weft/weft/cache",
		"github.com/weft/weft/datasource",
		"github.com/weft/weft/scope",
		"github.com/weft/weft/tx",
	}
}
