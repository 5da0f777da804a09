package vet_test

import (
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/weft/weft/internal/vet"
)

func TestBodyUsedDirectlyIsReported(t *testing.T) {
	t.Parallel()
	analysistest.RunWithSuggestedFixes(t, analysistest.TestData(), vet.DirectBody(), "users")
}

func TestUnwovenTypeAndDroppedErrorAreReported(t *testing.T) {
	t.Parallel()
	analysistest.Run(t, analysistest.TestData(), vet.Unwoven(), "weaving")
}

func TestGinContextAsCtxIsReported(t *testing.T) {
	t.Parallel()
	analysistest.RunWithSuggestedFixes(t, analysistest.TestData(), vet.GinContext(), "web")
}

func TestGORMQueryWithoutContextIsReported(t *testing.T) {
	t.Parallel()
	analysistest.RunWithSuggestedFixes(t, analysistest.TestData(), vet.GORMContext(), "queries")
}

func TestDroppedDBIsReported(t *testing.T) {
	t.Parallel()
	analysistest.Run(t, analysistest.TestData(), vet.DroppedDB(), "pools")
}
