package storetest_test

import (
	"testing"

	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/store/storetest"
)

func TestMemstoreLimit(t *testing.T) { storetest.Limit(t, memstore.Use()) }

func TestMemstoreDedupe(t *testing.T) { storetest.Dedupe(t, memstore.Use()) }
