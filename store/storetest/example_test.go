package storetest_test

import (
	"testing"

	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/store/storetest"
)

// A store's package runs the suite of each concern that it serves.
func Example() {
	_ = func(t *testing.T) { // func TestStore(t *testing.T)
		store := memstore.Use() // in its place, your own store's option
		t.Run("cache", func(t *testing.T) { storetest.Cache(t, store) })
		t.Run("limit", func(t *testing.T) { storetest.Limit(t, store) })
	}
}
