package storetest_test

import (
	"testing"

	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/store/storetest"
)

func TestMemstoreLock(t *testing.T) { storetest.Lock(t, memstore.Use()) }
