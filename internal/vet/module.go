package vet

import (
	"bytes"
	"go/ast"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/weft/weft/internal/load"
)

// callsSQL reports whether the directory's module seems to call (*datasource.DB).SQL. Its result
// cannot be told from a pool by its type, and may be passed down from any package.
func callsSQL(dir string) bool {
	return moduleHas(dir, func(src []byte) bool { return bytes.Contains(src, []byte(datasourcePackage)) && sqlMethod.Match(src) })
}

// UsesDatasource reports whether the directory's module seems to have a datasource.
func UsesDatasource(dir string) bool { return moduleHas(dir, dataLayer.Match) }

// moduleHas reports whether a Go file of the directory's module matches. It is quicker than loading them all.
func moduleHas(dir string, matches func(src []byte) bool) (found bool) {
	root, _, _ := load.Locate(dir) // the package has been loaded from there
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		switch name := filepath.Base(path); {
		case entry != nil && entry.IsDir() && path != root && (name == "vendor" || name == "node_modules" || name[0] == '.'):
			return fs.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			src, _ := os.ReadFile(path)
			if found = matches(src); found {
				return fs.SkipAll
			}
		}
		return nil
	})
	return found
}

var (
	sqlMethod = regexp.MustCompile(`\.SQL\(\)|datasource\.DB\)\.SQL\b`)
	dataLayer = regexp.MustCompile(`"` + weftModule + `/(data|pgx)source"`)
)

func dirOf(fset *token.FileSet, files []*ast.File) string {
	return filepath.Dir(fset.Position(files[0].Package).Filename)
}
