package gen

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/directive"
)

// defaultFunc is the function that a directive without a dot names.
const defaultFunc = "Aspect"

// An aspect is a function that a directive can name. Its types are in terms of
// its own type parameters.
type aspect struct {
	fn       *types.Func
	name     string     // canonical: "cache" or "cache.evict"
	onSite   bool       // it takes a weft.Site, and not a weft.Method
	a, r     types.Type // what stands for the method's arguments and result, if anything
	options  types.Type
	launched types.Type // a launcher's result type, or nil

	stage      weft.Stage
	stageConst *types.Const // nil for a launcher
	arguments  []*argument
	repeatable bool
	flags      map[string][]string // for each of the dataFlags, its arguments' names, or "" for a blank field
}

// aspect returns the aspect that a directive in the source file names.
func (v *view) aspect(source *directive.File, d *directive.Directive) (*aspect, error) {
	var imported []string
	for _, spec := range source.AST.Imports {
		if v.importedAs(spec) == d.Pkg && !slices.Contains(imported, directive.ImportPath(spec)) {
			imported = append(imported, directive.ImportPath(spec))
		}
	}
	var searched []*types.Package
	for _, paths := range [][]string{imported, v.g.builtins(d.Pkg)} {
		var found []*aspect
		for _, p := range paths {
			pkg, err := v.importer.Import(p)
			if err != nil {
				return nil, loadFault(p, err)
			}
			searched = append(searched, pkg)
			if a := newAspect(lookupFunc(pkg, d)); a != nil {
				found = append(found, a)
			}
		}
		if len(found) > 1 {
			return nil, faultf("//weft:%s could be from %s or %s", d.Name(), found[0].fn.Pkg().Path(), found[1].fn.Pkg().Path()).
				fixf("import one of them under another name")
		}
		if len(found) == 1 {
			return found[0], cmp.Or(found[0].readStage(), found[0].readOptions())
		}
	}
	return nil, v.unknownAspect(source, d, searched)
}

// builtins returns the paths of the built-in aspect packages of the given name.
func (g *generator) builtins(name string) []string {
	return slices.DeleteFunc(slices.Clone(g.cfg.Builtins), func(p string) bool { return path.Base(p) != name })
}

// importedAs returns the name by which directives refer to an import.
func (v *view) importedAs(spec *ast.ImportSpec) string {
	if spec.Name != nil && spec.Name.Name != "_" && spec.Name.Name != "." {
		return spec.Name.Name
	}
	if pkg, err := v.importer.Import(directive.ImportPath(spec)); err == nil {
		return pkg.Name()
	}
	return path.Base(directive.ImportPath(spec))
}

// lookupFunc returns the function that d names in pkg, in any letter case, or nil.
func lookupFunc(pkg *types.Package, d *directive.Directive) *types.Func {
	want := cmp.Or(d.Func, defaultFunc)
	for _, name := range append([]string{exported(want)}, pkg.Scope().Names()...) {
		if fn, ok := pkg.Scope().Lookup(name).(*types.Func); ok && fn.Exported() && strings.EqualFold(name, want) {
			return fn
		}
	}
	return nil
}

// newAspect returns nil unless fn has the shape of an aspect.
func newAspect(fn *types.Func) *aspect {
	if fn == nil {
		return nil
	}
	params, results := fn.Signature().Params(), fn.Signature().Results()
	if params.Len() != 2 || results.Len() == 0 || results.Len() > 2 || !isError(results.At(results.Len()-1).Type()) {
		return nil
	}
	pointer, ok := types.Unalias(params.At(0).Type()).(*types.Pointer)
	if !ok {
		return nil
	}
	if _, ok := params.At(1).Type().Underlying().(*types.Struct); !ok {
		return nil
	}
	a := &aspect{fn: fn, name: directiveName(fn.Pkg().Name(), fn), options: params.At(1).Type()}
	a.onSite = qualifiedName(pointer.Elem()) == weftPath+".Site"
	switch method, own := typeArgs(pointer.Elem(), weftPath+".Method"), fn.Signature().TypeParams(); {
	case method != nil:
		a.a, a.r = method.At(0), method.At(1)
	case !a.onSite:
		return nil
	case own.Len() > 1:
		a.r = own.At(1)
		fallthrough
	case own.Len() == 1:
		a.a = own.At(0)
	}
	if results.Len() == 2 {
		launcher := typeArgs(results.At(0).Type(), weftPath+".Launcher")
		if launcher == nil {
			return nil
		}
		a.launched = launcher.At(2)
	}
	return a
}

// resultForm returns the one form of result that the aspect takes, such as map[K]V, or nil.
func (a *aspect) resultForm() types.Type {
	param, ok := a.r.(*types.TypeParam)
	if !ok {
		return a.r
	}
	if constraint := param.Underlying().(*types.Interface); constraint.IsImplicit() {
		return constraint.EmbeddedType(0)
	}
	return nil
}

func directiveName(pkgName string, fn *types.Func) string {
	if fn.Name() == defaultFunc {
		return pkgName
	}
	return pkgName + "." + directive.Unexported(fn.Name())
}

func (a *aspect) readStage() error {
	if a.launched != nil {
		a.stage = weft.StageLaunch
		return nil
	}
	pkg := a.fn.Pkg()
	c, ok := cmp.Or(pkg.Scope().Lookup(a.fn.Name()+"Stage"), pkg.Scope().Lookup("Stage")).(*types.Const)
	if !ok || qualifiedName(c.Type()) != weftPath+".Stage" {
		return faultf("%s has no stage, so its place in the chain is unknown", a.name).
			fixf("declare a constant Stage or %sStage of type weft.Stage in %s", a.fn.Name(), pkg.Path())
	}
	stage, _ := constant.Int64Val(c.Val())
	a.stage, a.stageConst = weft.Stage(stage), c
	return nil
}

// unknownAspect explains why none of the searched packages has what d names.
func (v *view) unknownAspect(source *directive.File, d *directive.Directive, searched []*types.Package) error {
	var choices []string
	for _, pkg := range searched {
		if fn := lookupFunc(pkg, d); fn != nil {
			return faultf("%s.%s is not an aspect", pkg.Path(), fn.Name()).
				fixf("give it the form func %s[A, R any](m *weft.Method[A, R], o Options) error, where Options is a struct", fn.Name())
		}
		choices = append(choices, aspectNames(d.Pkg, pkg)...)
	}
	unknown := faultf("unknown directive //weft:%s", d.Name())
	if len(choices) > 0 {
		return unknown.fixf("%s", suggest(d.Name(), choices))
	}
	if len(searched) > 0 {
		return unknown.fixf("declare func %s in %s", exported(cmp.Or(d.Func, defaultFunc)), searched[0].Path())
	}
	for _, p := range v.g.cfg.Builtins {
		choices = append(choices, path.Base(p))
	}
	for _, spec := range source.AST.Imports {
		if pkg, err := v.importer.Import(directive.ImportPath(spec)); err == nil && len(aspectNames("", pkg)) > 0 {
			choices = append(choices, v.importedAs(spec))
		}
	}
	if near := nearest(d.Pkg, choices); near != "" {
		return unknown.fixf("did you mean //weft:%s?", near+strings.TrimPrefix(d.Name(), d.Pkg))
	}
	fix := "import its package in this file (a blank import will do)"
	if len(choices) > 0 {
		fix += ", or " + oneOf(choices)
	}
	return unknown.fixf("%s", fix)
}

// aspectNames returns the directives that pkg offers under the given name.
func aspectNames(pkgName string, pkg *types.Package) []string {
	var names []string
	for _, name := range pkg.Scope().Names() {
		if fn, ok := pkg.Scope().Lookup(name).(*types.Func); ok && fn.Exported() && newAspect(fn) != nil {
			names = append(names, directiveName(pkgName, fn))
		}
	}
	return names
}
