package load

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"os"

	"golang.org/x/tools/go/packages"
)

// An Importer gives the types of a set of packages and of all they depend on, by
// import path. A package that does not compile, as when its own generated code is
// missing or stale, is read from source with its errors ignored.
type Importer map[string]*packages.Package

// NewImporter loads the packages with the given import paths, as the module at
// root sees them when built for the target.
func NewImporter(ctx context.Context, fset *token.FileSet, root string, target Target, paths []string) (Importer, error) {
	cfg := &packages.Config{
		Context: ctx,
		Dir:     root,
		Fset:    fset,
		Mode:    packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedTypes,
	}
	if target.Tags != "" {
		cfg.BuildFlags = []string{"-tags=" + target.Tags}
	}
	if target.Tags = ""; target == host() {
		cfg.Mode |= packages.NeedExportFile
	} else {
		// Reading source is far quicker than cross-compiling for export data.
		cgo := "0"
		if target.Cgo {
			cgo = "1"
		}
		cfg.Env = append(os.Environ(), "GOOS="+target.GOOS, "GOARCH="+target.GOARCH, "CGO_ENABLED="+cgo)
	}
	roots, err := packages.Load(cfg, paths...)
	if err != nil {
		return nil, fmt.Errorf("listing the imports in %s: %w", root, err)
	}
	im := Importer{}
	for p := range packages.Postorder(roots) {
		im[p.ID] = p
	}
	return im, nil
}

// Import implements [types.Importer].
func (im Importer) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	p := im[path]
	if p == nil {
		return nil, errors.New("the go command did not list it")
	}
	if len(p.GoFiles) == 0 {
		return nil, listError(p)
	}
	return p.Types, nil
}
