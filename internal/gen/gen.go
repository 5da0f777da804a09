// Package gen turns the directives of packages into Go source. It reads files
// and runs the go command, but writes nothing.
package gen

import (
	"context"
	"errors"
	"go/token"
	"slices"

	"github.com/weft/weft/internal/directive"
	"github.com/weft/weft/internal/load"
)

// The packages that generated code calls.
const (
	weftPath     = "github.com/weft/weft"
	keyPath      = weftPath + "/key"
	weftgenPath  = weftPath + "/weftgen"
	wefttestPath = weftPath + "/wefttest"
)

// contract is the constant by which the runtime says that it can run this
// generator's output. testdata/contract holds such output, as users commit it.
const contract = "SupportsVersion2"

// Config says what to generate.
type Config struct {
	// Dir is the directory that Patterns are relative to; "" is the current one.
	Dir string
	// Patterns name packages as the go command does; none means ".".
	Patterns []string
	// Builtins are the import paths of the aspect packages that need no import.
	Builtins []string
	// Overlay replaces the contents of files, by absolute path.
	Overlay map[string][]byte
	// Validators check literal arguments. The key is the qualified name of an
	// option field's type, such as "example.com/schedule.Cron".
	Validators map[string]func(literal string) error
}

// Package is the outcome for one directory.
type Package struct {
	// Dir is the absolute directory.
	Dir string
	// Files are the contents of the generated files, by base name.
	Files map[string][]byte
	// Obsolete are the base names of generated files that must be removed.
	Obsolete []string
	// Methods are the advised methods, ordered by type and name.
	Methods []Method
}

// Method is an advised method.
type Method struct {
	Type string         // "Users"
	Name string         // "Get"
	Body string         // "doGet", or for an interface "inner.Get"
	Pos  token.Position // of the body, or of the interface's method
	// Chain is the advice in run order, outermost first.
	Chain []Advice
}

// Advice is one directive in a method's chain.
type Advice struct {
	Name   string // canonical, such as "cache.evict"
	Args   string // as written and inherited, such as `name=users key="{id}"`
	Stage  string // such as "cache"
	Pos    token.Position
	Origin directive.Origin
}

// Run generates the packages that cfg names and returns, ordered by directory,
// those that have files to write or remove. A package with a fault in its
// source is left out, and the error is then a [directive.Errors] that lists
// every fault of the run.
func Run(ctx context.Context, cfg Config) ([]Package, error) {
	dirs, err := load.Dirs(ctx, cfg.Dir, cfg.Patterns)
	if err != nil {
		return nil, err
	}
	fset := token.NewFileSet()
	var generators []*generator
	for _, dir := range dirs {
		g, err := scan(fset, &cfg, dir)
		if err != nil {
			return nil, err
		}
		generators = append(generators, g)
	}
	importers, err := listImports(ctx, fset, generators)
	if err != nil {
		return nil, err
	}
	var pkgs []Package
	var faults directive.Errors
	for _, g := range generators {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		pkg := g.generate(importers)
		faults = append(faults, g.faults...)
		if len(g.faults) == 0 && len(pkg.Files)+len(pkg.Obsolete) > 0 {
			pkgs = append(pkgs, pkg)
		}
	}
	return pkgs, faults.Err()
}

// scan reads a directory's syntax and plans its output.
func scan(fset *token.FileSet, cfg *Config, dir string) (*generator, error) {
	g := &generator{cfg: cfg, fset: fset}
	var err error
	if g.src, err = directive.Scan(fset, dir, cfg.Overlay); err != nil && !errors.As(err, &g.faults) {
		return nil, err
	}
	if len(g.src.Types) == 0 {
		return g, nil
	}
	if g.module, g.path, err = load.Locate(dir); err != nil {
		return nil, err
	}
	g.reserveNames()
	g.plan()
	return g, nil
}

// A build is a module under one target. One run of the go command serves all
// of its packages.
type build struct {
	module string
	target load.Target
}

func listImports(ctx context.Context, fset *token.FileSet, generators []*generator) (map[build]load.Importer, error) {
	wanted := map[build][]string{}
	for _, g := range generators {
		for _, v := range g.views {
			b := build{g.module, v.target}
			wanted[b] = append(wanted[b], v.imports()...)
		}
	}
	importers := map[build]load.Importer{}
	for b := range wanted {
		paths := slices.Compact(slices.Sorted(slices.Values(wanted[b])))
		var err error
		if importers[b], err = load.NewImporter(ctx, fset, b.module, b.target, paths); err != nil {
			return nil, err
		}
	}
	return importers, nil
}
