// Package vet finds code that compiles but bypasses advice, or hides data from it.
package vet

import (
	"context"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"slices"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"
)

const weftModule = "github.com/weft/weft"

// A Finding is one diagnostic.
type Finding struct {
	Pos     token.Position
	Message string       // "what is wrong; how to fix it"
	Edits   []udiff.Edit // the suggested fix to the file at Pos, if there is one
}

// Run applies every check to the packages that the patterns name within dir.
func Run(ctx context.Context, dir string, patterns []string) ([]Finding, error) {
	return run(ctx, dir, patterns, check)
}

// Escapes is [Run] with only the checks for work that escapes a transaction. It also reports what
// that work does in the user's other packages.
func Escapes(ctx context.Context, dir string, patterns []string) ([]Finding, error) {
	return run(ctx, dir, patterns, func(pkgs, sources []*packages.Package) []Finding {
		ignored := findIgnored(sources)
		findings := escapes(sources, findAdvised(sources), ignored, poolWrites, GORMContext)
		for _, pkg := range pkgs {
			DroppedDB(newPass(pkg, ignored.has, &findings))
		}
		return findings
	})
}

// escapes applies checks to the code that can run under //weft:tx, and checks the transactions of libraries.
func escapes(sources []*packages.Package, advised advisedMethods, ignored nodeSet, checks ...func(*analysis.Pass)) (findings []Finding) {
	apply := func(code *region, check func(*analysis.Pass)) {
		for _, pkg := range sources {
			check(newPass(pkg, func(pos token.Pos) bool { return ignored.has(pos) || !code.has(pos) }, &findings))
		}
	}
	graph := newCallGraph(declaredFunctions(sources), advised)
	transactional := graph.transactional()
	for _, check := range checks {
		apply(transactional, check)
	}
	if own := slices.IndexFunc(sources, func(pkg *packages.Package) bool { return len(pkg.Syntax) > 0 }); own >= 0 && UsesDatasource(dirOf(sources[own].Fset, sources[own].Syntax)) {
		library, handles := graph.libraryTransactions(), graph.foreignHandles()
		library.outside = append(library.outside, transactional.inside...) // there it is a savepoint, which weft follows
		apply(library.region, library.report)
		apply(handles.region, handles.report)
	}
	for i := range findings {
		findings[i].Message += ", or mark it " + ignoreComment + " if that is meant"
	}
	return findings
}

func newPass(pkg *packages.Package, skip func(token.Pos) bool, into *[]Finding) *analysis.Pass {
	return &analysis.Pass{Fset: pkg.Fset, Files: pkg.Syntax, Pkg: pkg.Types, TypesInfo: pkg.TypesInfo, Report: func(d analysis.Diagnostic) {
		if !skip(d.Pos) {
			*into = append(*into, newFinding(pkg.Fset, d))
		}
	}}
}

// check applies every check to pkgs. The sources are those and the packages that their calls are followed into.
func check(pkgs, sources []*packages.Package) (findings []Finding) {
	var peers []*types.Package
	routed := false
	for _, pkg := range pkgs {
		peers = append(peers, pkg.Types)
		routed = routed || pkg.Imports[datasourcePackage] != nil || pkg.Imports[txPackage] != nil
	}
	ignored, advised := findIgnored(sources), findAdvised(sources)
	reads := cachedReads{declaredFunctions(sources), advised, ignored}
	for _, pkg := range pkgs {
		pass := newPass(pkg, ignored.has, &findings)
		DirectBody(pass)
		advised.reportSelfCalls(pass)
		Unwoven(pass)
		unusedDecorators(pass, pkgs)
		GinContext(pass, peers)
		DroppedDB(pass)
		if routed { // otherwise no advice depends on a query's context
			GORMContext(pass)
		}
		reads.report(pass)
	}
	return append(findings, escapes(sources, advised, ignored, poolWrites)...)
}

func newFinding(fset *token.FileSet, d analysis.Diagnostic) Finding {
	f := Finding{Pos: fset.Position(d.Pos), Message: d.Message}
	// Offsets in a file that cgo has rewritten are not those of the user's file.
	if file := fset.File(d.Pos); len(d.SuggestedFixes) > 0 && file.Name() == f.Pos.Filename {
		for _, e := range d.SuggestedFixes[0].TextEdits {
			f.Edits = append(f.Edits, udiff.Edit{Start: file.Offset(e.Pos), End: file.Offset(e.End), New: string(e.NewText)})
		}
	}
	return f
}

// Fixed returns, by path, the contents that the findings' edits give.
func Fixed(findings []Finding) (map[string][]byte, error) {
	edits := make(map[string][]udiff.Edit)
	for _, f := range findings {
		if len(f.Edits) > 0 {
			edits[f.Pos.Filename] = append(edits[f.Pos.Filename], f.Edits...)
		}
	}
	sources := make(map[string][]byte)
	for path := range edits {
		src, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if sources[path], err = udiff.ApplyBytes(src, edits[path]); err != nil {
			return nil, fmt.Errorf("fixing %s: %w", path, err)
		}
	}
	return sources, nil
}
