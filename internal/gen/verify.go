package gen

import (
	"cmp"
	"errors"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
)

// A mark says what in the user's source the generated code from an offset
// onwards was made from.
type mark struct {
	offset int
	pos    token.Pos
	// explain turns the type checker's message into a fault. It may be nil.
	explain func(msg string) *fault
}

// verify type-checks the generated code with the user's declarations, and
// reports each error at what the code was made from. This is what decides
// whether a generic aspect fits a method.
func (v *view) verify() {
	g := v.g
	files := slices.Clone(v.sources)
	own := map[*token.File]*file{}
	for _, f := range g.files {
		if !v.target.Builds(f.constraint) {
			continue
		}
		parsed, err := parser.ParseFile(g.fset, filepath.Join(g.src.Dir, f.name), f.src, parser.SkipObjectResolution)
		if err != nil {
			return // formatting reports it
		}
		files = append(files, parsed)
		if f.view == v {
			own[g.fset.File(parsed.Package)] = f
		}
	}
	// Code that was left out for a fault leaves errors that only mislead.
	incomplete := len(g.faults) > 0
	_, errs := v.check(types.Config{DisableUnusedImportCheck: true}, files, nil)
	reported := map[*mark]bool{}
	for _, e := range errs {
		tokens := g.fset.File(e.Pos)
		f := own[tokens]
		if f == nil {
			v.verifyField(e, incomplete)
			continue
		}
		m := f.markAt(tokens.Offset(e.Pos))
		if reported[m] {
			continue
		}
		reported[m] = true
		if m.explain != nil {
			g.report(m.pos, m.explain(oneLine(e.Msg)))
		} else if !incomplete {
			g.report(m.pos, errors.New(oneLine(e.Msg)))
		}
	}
}

// verifyField reports an error in the user's files if it is in a weft field.
func (v *view) verifyField(e types.Error, incomplete bool) {
	for _, t := range v.g.src.Types {
		if !incomplete && !t.IsInterface() && contains(t.Field, e.Pos) {
			v.g.report(e.Pos, faultf("%s", oneLine(e.Msg)).fixf("give %s the type parameters of %s, in order", t.FieldType, t.Name))
		}
	}
}

// markAt returns the mark that covers the offset.
func (f *file) markAt(offset int) *mark {
	after, _ := slices.BinarySearchFunc(f.marks, offset+1, func(m mark, offset int) int { return cmp.Compare(m.offset, offset) })
	return &f.marks[after-1]
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
