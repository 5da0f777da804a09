package vet

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/weft/weft/internal/directive"
)

func run(ctx context.Context, dir string, patterns []string, check func(pkgs, sources []*packages.Package) []Finding) ([]Finding, error) {
	// Export data is enough for the dependencies, apart from the user's own.
	config := &packages.Config{Context: ctx, Dir: dir, Fset: token.NewFileSet(), Mode: packages.LoadSyntax | packages.NeedModule}
	pkgs, err := packages.Load(config, patterns...)
	if err != nil {
		return nil, err
	}
	if len(pkgs) == 0 {
		return nil, fmt.Errorf("%s matches no package; name one, or all with `./...`", strings.Join(patterns, " "))
	}
	if err := loadError(pkgs); err != nil {
		return nil, errors.Join(err, errors.New("vet needs packages that compile; if generated code is stale or missing, run `go tool weft gen ./...`"))
	}
	sources, err := withOwnImports(config, pkgs)
	if err != nil {
		return nil, err
	}
	return check(pkgs, sources), nil
}

// withOwnImports adds the source of the user's packages that pkgs import, if any of those
// has advice or a cache.
func withOwnImports(config *packages.Config, pkgs []*packages.Package) ([]*packages.Package, error) {
	var paths []string
	advised := false
	for pkg := range packages.Postorder(pkgs) {
		if pkg.Module == nil || !pkg.Module.Main {
			continue
		}
		if advised = advised || pkg.Imports[cachePackage] != nil || pkg.Imports[weftModule+"/weftgen"] != nil; !slices.Contains(pkgs, pkg) {
			paths = append(paths, pkg.PkgPath)
		}
	}
	if len(paths) == 0 || !advised {
		return pkgs, nil
	}
	imported, err := packages.Load(config, paths...)
	return append(imported, pkgs...), err
}

func loadError(pkgs []*packages.Package) error {
	var (
		faults directive.Errors
		others []error
	)
	for pkg := range packages.Postorder(pkgs) {
		for _, e := range pkg.TypeErrors {
			faults = append(faults, &directive.Error{Pos: e.Fset.Position(e.Pos), Msg: e.Msg})
		}
		if len(pkg.TypeErrors) == 0 && len(pkg.Errors) > 0 {
			others = append(others, errors.New(pkg.Errors[0].Msg))
		}
	}
	return errors.Join(append(others, faults.Err())...)
}
