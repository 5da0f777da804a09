package gen

import (
	"bytes"
	"fmt"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/directive"
)

// A writer collects generated source, and marks of what each stretch is made from.
type writer struct {
	bytes.Buffer
	marks []mark
}

func (w *writer) printf(format string, args ...any) { fmt.Fprintf(&w.Buffer, format, args...) }

func (w *writer) linef(format string, args ...any) {
	w.printf(format, args...)
	w.WriteByte('\n')
}

// from attributes what is written next to pos.
func (w *writer) from(pos token.Pos, explain func(msg string) *fault) {
	w.marks = append(w.marks, mark{w.Len(), pos, explain})
}

// emit writes the file's source: first what callers read, then the wiring.
func (f *file) emit() {
	var body writer
	body.linef("// If this does not compile, the file is from another version of weft: run go generate.")
	body.linef("const _ = %s.%s", f.pkg(weftgenPath), contract)
	for _, p := range f.parts {
		for _, m := range p.methods {
			m.emitExported(&body)
		}
	}
	for _, p := range f.parts {
		p.emitWiring(&body)
	}
	for _, p := range f.stubs {
		p.emitStub(&body, f)
	}

	var w writer
	w.from(slices.Concat(f.parts, f.stubs)[0].decl.Spec.Pos(), nil)
	w.linef("%s\n%s\n", directive.Header, directive.HashLine(f.g.src.Hash))
	if f.constraint != nil {
		w.linef("//go:build %s\n", f.constraint)
	}
	f.emitImports(&w)
	for _, m := range body.marks {
		m.offset += w.Len()
		w.marks = append(w.marks, m)
	}
	f.src, f.marks = append(w.Bytes(), body.Bytes()...), w.marks
}

// emitImports writes the package clause and the imports, the standard library's first.
func (f *file) emitImports(w *writer) {
	var standard, others []string
	for _, path := range slices.Sorted(maps.Keys(f.imports)) {
		line := "\t" + strconv.Quote(path) + "\n"
		if f.imports[path].aliased {
			line = "\t" + f.imports[path].name + " " + line[1:]
		}
		first, _, _ := strings.Cut(path, "/")
		if module, _, _ := strings.Cut(f.g.path, "/"); strings.Contains(first, ".") || first == module {
			others = append(others, line)
		} else {
			standard = append(standard, line)
		}
	}
	w.linef("package %s\n\nimport (\n%s\n%s)\n", f.g.src.Name, strings.Join(standard, ""), strings.Join(others, ""))
}

// emitTest returns the test that fails while the generated code is stale.
func (g *generator) emitTest() []byte {
	f := g.newFile(directive.TestFile, nil)
	testing, wefttest := f.pkg("testing"), f.pkg(wefttestPath)
	var w writer
	w.linef("%s\n", directive.Header)
	f.emitImports(&w)
	w.linef("func %s(t *%s.T) {\n\t%s.CheckGenerated(t)\n}", g.names.pick("TestWeftGeneratedCodeIsCurrent"), testing, wefttest)
	return w.Bytes()
}
