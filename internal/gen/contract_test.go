package gen_test

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/weft/weft/internal/gen"
)

// The archives are never generated again. When one stops passing, the runtime
// has broken the code that users have committed: undo that, or else give the
// contract a new version and drop the old one's constant and archive.
func TestCommittedOutputRunsOnThisRuntime(t *testing.T) {
	paths, err := filepath.Glob("testdata/contract/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatal(paths, err)
	}
	for _, path := range paths {
		m := newModule(t)
		for _, f := range txtar.Parse(m.read(path)).Files {
			m.write(filepath.Join("committed", f.Name), string(f.Data))
		}
		out := m.goCommand("test", "-v", "./committed")
		for _, passed := range []string{"--- PASS: Example", "--- PASS: TestWeft"} {
			if !strings.Contains(out, passed) {
				t.Errorf("%s: %q is not in\n%s", path, passed, out)
			}
		}
	}
}

func TestARuntimeOfAnotherVersionIsNamed(t *testing.T) {
	m := newModule(t)
	m.write("go.mod", "module fixture\n\ngo 1.26\n\nrequire github.com/weft/weft v0.0.0\n\nreplace github.com/weft/weft => ./later\n")
	m.write("later/go.mod", "module github.com/weft/weft\n")
	m.write("later/weft.go", "package weft\n")
	m.write("p/p.go", "package p\n\ntype T struct{ weft tWeft }\n")
	_, err := gen.Run(t.Context(), m.config("./p"))
	const want = "p.go:3:6: the module's version of weft cannot run what this version of the command writes; run the module's own, with `go tool weft`"
	if err == nil || !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
