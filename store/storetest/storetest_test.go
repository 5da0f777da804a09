package storetest_test

import (
	"testing"

	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/store/storetest"
)

func TestMemstoreCache(t *testing.T) { storetest.Cache(t, memstore.Use()) }
