package gen

import (
	"go/token"
	"go/types"
	"path/filepath"
	"slices"

	"github.com/weft/weft/internal/directive"
)

// checkEmbedded reports the directives that an interface would lose by embedding a woven one.
// Their expressions belong to that one's file, so they cannot be inherited.
func (p *part) checkEmbedded(all *types.Interface, has func(method, directive string) bool) {
	for e := range all.EmbeddedTypes() {
		inner, ok := e.Underlying().(*types.Interface)
		if !ok {
			continue
		}
		p.checkEmbedded(inner, has)
		woven := p.file.g.wovenInterface(e)
		if woven == nil {
			continue
		}
		for fn := range inner.Methods() {
			directives := woven.Inherited(fn.Name(), fn.Signature().Params().Len() > 0)
			if i := slices.IndexFunc(woven.Bodies, func(b *directive.Body) bool { return b.Name == fn.Name() }); i >= 0 {
				directives = woven.Bodies[i].Directives
			} else if slices.Contains(slices.Collect(inner.ExplicitMethods()), fn) { // it is skipped
				continue
			}
			if i := slices.IndexFunc(directives, func(d *directive.Directive) bool { return !has(fn.Name(), d.Name()) }); i >= 0 {
				p.file.g.report(p.decl.Spec.Name.Pos(), faultf("%s would run %s without the //weft:%s that it has in %s", p.decorator.function, fn.Name(), directives[i].Name(), woven.Name).
					fixf("repeat the method in %s, with the directives that it needs there", p.decl.Name))
			}
		}
	}
}

// wovenInterface returns the declaration of a type, if that has directives.
func (g *generator) wovenInterface(t types.Type) *directive.Type {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return nil
	}
	obj, src := named.Obj(), g.src
	if obj.Pkg().Path() != g.path {
		file := g.fset.Position(obj.Pos()).Filename
		if !filepath.IsAbs(file) { // as in the standard library
			return nil
		}
		if src, _ = directive.Scan(token.NewFileSet(), filepath.Dir(file), nil); src == nil { // its faults are its own
			return nil
		}
	}
	if i := slices.IndexFunc(src.Types, func(t *directive.Type) bool { return t.Name == obj.Name() }); i >= 0 {
		return src.Types[i]
	}
	return nil
}
