package gen

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/weft/weft/internal/directive"
	"github.com/weft/weft/internal/load"
)

// A view is the user's package as one target builds it, without any old output
// and without the bodies of its functions.
type view struct {
	g        *generator
	target   load.Target
	sources  []*ast.File
	importer load.Importer

	pkg  *types.Package
	info types.Info
	errs []types.Error // most are harmless: the generated code is missing
}

func newView(g *generator, target load.Target) *view {
	v := &view{g: g, target: target}
	for _, f := range g.src.Files {
		if target.Builds(f.Constraint) {
			v.sources = append(v.sources, f.AST)
		}
	}
	return v
}

// imports returns the paths that the package and its generated code may import.
func (v *view) imports() []string {
	paths := []string{"context", "fmt", "time", weftPath, weftgenPath, keyPath}
	for _, f := range v.sources {
		for _, spec := range f.Imports {
			if p := directive.ImportPath(spec); p != "C" && p != "" {
				paths = append(paths, p)
			}
		}
	}
	for _, t := range v.g.src.Types {
		for _, d := range t.Directives { // which may match only embedded methods
			paths = append(paths, v.g.builtins(d.Pkg)...)
		}
		for _, b := range t.Bodies {
			for _, d := range b.Directives {
				paths = append(paths, v.g.builtins(d.Pkg)...)
			}
		}
	}
	return paths
}

func (v *view) load(importer load.Importer) {
	v.importer = importer
	v.info = types.Info{Defs: map[*ast.Ident]types.Object{}, Scopes: map[ast.Node]*types.Scope{}}
	v.pkg, v.errs = v.check(types.Config{IgnoreFuncBodies: true}, v.sources, &v.info)
	for _, f := range v.sources {
		v.nameBlankImports(f)
	}
}

// checkRuntime finds a generator that was installed apart from the module's weft.
func (v *view) checkRuntime() error {
	if _, err := v.importer.Import(weftPath); err != nil {
		return loadFault(weftPath, err)
	}
	if runtime, err := v.importer.Import(weftgenPath); err != nil || runtime.Scope().Lookup(contract) == nil {
		return faultf("the module's version of weft cannot run what this version of the command writes").
			fixf("run the module's own, with `go tool weft`")
	}
	return nil
}

// nameBlankImports lets expressions use a package that the file imports blank,
// as it must when nothing but a directive uses it.
func (v *view) nameBlankImports(f *ast.File) {
	for _, spec := range f.Imports {
		if spec.Name == nil || spec.Name.Name != "_" {
			continue
		}
		if pkg, err := v.importer.Import(directive.ImportPath(spec)); err == nil && v.pkg.Scope().Lookup(pkg.Name()) == nil {
			v.info.Scopes[f].Insert(types.NewPkgName(spec.Pos(), v.pkg, pkg.Name(), pkg))
		}
	}
}

func (v *view) check(conf types.Config, files []*ast.File, info *types.Info) (*types.Package, []types.Error) {
	var errs []types.Error
	conf.Importer, conf.FakeImportC = v.importer, true
	conf.Sizes = types.SizesFor("gc", v.target.GOARCH)
	conf.Error = func(err error) { errs = append(errs, err.(types.Error)) } //nolint:errorlint // documented type
	pkg, _ := conf.Check(v.g.path, v.g.fset, files, info)
	return pkg, errs
}

// whyInvalid explains an invalid type in a declaration of the source file.
func (v *view) whyInvalid(source *directive.File, decl ast.Node) error {
	if i := slices.IndexFunc(v.errs, func(e types.Error) bool { return contains(decl, e.Pos) }); i >= 0 {
		return faultf("%s", v.errs[i].Msg).fixf("fix this type, which the generated code must repeat").at(v.errs[i].Pos)
	}
	fix := "fix the compiler's errors in the declarations that it uses"
	for _, spec := range source.AST.Imports {
		if directive.ImportPath(spec) == "C" {
			fix = "if it is a C type, give it a Go name, as in type handle C.int"
		} else if _, err := v.importer.Import(directive.ImportPath(spec)); err != nil {
			return loadFault(directive.ImportPath(spec), err).at(spec.Pos())
		}
	}
	return faultf("a type in this declaration is unknown").fixf("%s", fix).at(decl.Pos())
}

func loadFault(path string, err error) *fault {
	return faultf("cannot load %s (%v)", path, err).fixf("check the import path, and run go get or go mod tidy")
}

func contains(n ast.Node, pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }
