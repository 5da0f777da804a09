package gen

import (
	"cmp"
	"go/format"
	"go/token"
	"path/filepath"
	"slices"

	"github.com/weft/weft/internal/directive"
	"github.com/weft/weft/internal/load"
)

// A generator generates one directory, in four steps: plan the files, resolve
// each method against the user's types, emit source, and type-check it.
type generator struct {
	cfg    *Config
	fset   *token.FileSet
	src    *directive.Package
	module string // the module's root directory
	path   string // the package's import path

	names     *scope          // package-level names
	testNames map[string]bool // package-level names in the tests
	members   *scope          // names of fields and methods
	files     []*file
	views     []*view
	faults    directive.Errors
}

func (g *generator) generate(importers map[build]load.Importer) Package {
	for _, v := range g.views {
		v.load(importers[build{g.module, v.target}])
		if err := v.checkRuntime(); err != nil {
			g.report(g.src.Types[0].Spec.Pos(), err)
			return Package{}
		}
	}
	for _, f := range g.files {
		for _, p := range f.parts {
			p.resolve()
		}
		f.emit()
	}
	pkg := Package{Dir: g.src.Dir, Files: g.finish(), Methods: g.methods()}
	for _, old := range g.src.Outputs {
		if name := filepath.Base(old.Path); pkg.Files[name] == nil {
			pkg.Obsolete = append(pkg.Obsolete, name)
		}
	}
	return pkg
}

// finish type-checks and formats the emitted files.
func (g *generator) finish() map[string][]byte {
	if len(g.files) == 0 {
		return nil
	}
	for _, v := range g.views {
		v.verify()
	}
	files := map[string][]byte{directive.TestFile: g.emitTest()}
	for _, f := range g.files {
		var err error
		if files[f.name], err = format.Source(f.src); err != nil && len(g.faults) == 0 {
			g.report(g.src.Types[0].Spec.Pos(), err)
		}
	}
	return files
}

func (g *generator) methods() []Method {
	var methods []Method
	for _, f := range g.files {
		for _, p := range f.parts {
			for _, m := range p.methods {
				methods = append(methods, m.describe())
			}
		}
	}
	slices.SortStableFunc(methods, func(a, b Method) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Name, b.Name))
	})
	return methods
}
