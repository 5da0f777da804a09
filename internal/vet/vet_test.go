package vet_test

import (
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/weft/weft/internal/vet"
)

func analyzer(check func(*analysis.Pass)) *analysis.Analyzer {
	return &analysis.Analyzer{Name: "weft", Doc: "one check of weft vet", Run: func(pass *analysis.Pass) (any, error) {
		check(pass)
		return nil, nil
	}}
}

func TestBodyUsedDirectlyIsReported(t *testing.T) {
	t.Parallel()
	analysistest.RunWithSuggestedFixes(t, analysistest.TestData(), analyzer(vet.DirectBody), "users")
}

func TestUnwovenTypeAndDroppedErrorAreReported(t *testing.T) {
	t.Parallel()
	analysistest.Run(t, analysistest.TestData(), analyzer(vet.Unwoven), "weaving")
}

func TestGinContextAsCtxIsReported(t *testing.T) {
	t.Parallel()
	analysistest.RunWithSuggestedFixes(t, analysistest.TestData(), analyzer(func(pass *analysis.Pass) { vet.GinContext(pass, nil) }), "web")
}

func TestGORMQueryWithoutContextIsReported(t *testing.T) {
	t.Parallel()
	analysistest.RunWithSuggestedFixes(t, analysistest.TestData(), analyzer(vet.GORMContext), "queries")
}

func TestDroppedDBIsReported(t *testing.T) {
	t.Parallel()
	analysistest.Run(t, analysistest.TestData(), analyzer(vet.DroppedDB), "pools")
}
