package load

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"

	"golang.org/x/tools/go/packages"
)

// An Importer gives the types of a set of packages and of all they depend on,
// reading each when it is first asked for. A package that does not compile, as
// when its own generated code is missing or stale, is read from source with its
// errors ignored. An Importer is not safe for concurrent use.
type Importer struct {
	fset     *token.FileSet
	listed   map[string]*packages.Package
	compiled types.Importer
	loaded   map[string]*types.Package // from source
	loading  map[string]bool
}

// NewImporter lists the packages with the given import paths, as the module at
// root sees them when built for the target.
func NewImporter(ctx context.Context, fset *token.FileSet, root string, target Target, paths []string) (*Importer, error) {
	cfg := &packages.Config{
		Context: ctx,
		Dir:     root,
		Mode:    packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps,
	}
	if target.Tags != "" {
		cfg.BuildFlags = []string{"-tags=" + target.Tags}
	}
	if target.Tags = ""; target == host() {
		cfg.Mode |= packages.NeedExportFile
	} else {
		// Reading declarations is far quicker than cross-compiling for export data.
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
	im := &Importer{
		fset:    fset,
		listed:  map[string]*packages.Package{},
		loaded:  map[string]*types.Package{"unsafe": types.Unsafe},
		loading: map[string]bool{},
	}
	im.compiled = importer.ForCompiler(fset, "gc", im.openExportData)
	for p := range packages.Postorder(roots) {
		im.listed[p.ID] = p
	}
	return im, nil
}

// Import implements [types.Importer].
func (im *Importer) Import(path string) (*types.Package, error) {
	if pkg := im.loaded[path]; pkg != nil {
		return pkg, nil
	}
	switch p := im.listed[path]; {
	case p == nil:
		return nil, errors.New("the go command did not list it")
	case p.ExportFile != "":
		return im.compiled.Import(path)
	case len(p.GoFiles) == 0:
		return nil, listError(p)
	case im.loading[path]:
		return nil, errors.New("it is part of an import cycle")
	default:
		return im.fromSource(p), nil
	}
}

func (im *Importer) openExportData(path string) (io.ReadCloser, error) {
	return os.Open(im.listed[path].ExportFile)
}

func (im *Importer) fromSource(p *packages.Package) *types.Package {
	im.loading[p.ID] = true
	var files []*ast.File
	for _, name := range p.GoFiles {
		// A file with syntax errors still yields the declarations before them.
		if f, _ := parser.ParseFile(im.fset, name, nil, parser.SkipObjectResolution); f != nil && f.Package.IsValid() {
			files = append(files, f)
		}
	}
	conf := types.Config{
		IgnoreFuncBodies: true,
		FakeImportC:      true,
		Error:            func(error) {},
		Importer: importerFunc(func(path string) (*types.Package, error) {
			if dep := p.Imports[path]; dep != nil {
				path = dep.ID // differs for what the standard library vendors
			}
			return im.Import(path)
		}),
	}
	pkg, _ := conf.Check(p.ID, im.fset, files, nil)
	im.loaded[p.ID] = pkg
	return pkg
}

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }
