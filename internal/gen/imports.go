package gen

import (
	"go/types"
	"path"
	"strings"
)

// An importName is how a generated file refers to a package.
type importName struct {
	name    string
	aliased bool
}

// use imports a package into the file and returns the name to call it by.
func (f *file) use(importPath, pkgName string) string {
	if _, ok := f.imports[importPath]; !ok {
		name := f.names.pickFor(importPath, pkgName, parentDir(importPath)+pkgName)
		f.imports[importPath] = importName{name, name != pkgName || name != path.Base(importPath)}
	}
	return f.imports[importPath].name
}

// parentDir returns what tells a package from others of the same name: "html" for
// html/template.
func parentDir(importPath string) string { return path.Base(path.Dir(importPath)) }

// pkg is use for the packages that generated code itself needs.
func (f *file) pkg(importPath string) string { return f.use(importPath, path.Base(importPath)) }

// qualified returns how the file refers to a package-level object.
func (f *file) qualified(obj types.Object) string {
	if obj.Pkg() == nil || obj.Pkg() == f.view.pkg {
		return obj.Name()
	}
	return f.use(obj.Pkg().Path(), obj.Pkg().Name()) + "." + obj.Name()
}

// canName reports whether the package may write the name of obj.
func (f *file) canName(obj types.Object) bool {
	if obj.Pkg() == nil || obj.Pkg() == f.view.pkg {
		return true
	}
	importPath := "/" + obj.Pkg().Path() + "/"
	if i := strings.LastIndex(importPath, "/internal/"); i >= 0 && !strings.HasPrefix("/"+f.g.path+"/", importPath[:i+1]) {
		return false
	}
	return obj.Exported()
}
