package gen_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"go/format"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/txtar"

	"github.com/weft/weft/internal/directive"
	"github.com/weft/weft/internal/gen"
)

var update = flag.Bool("update", false, "rewrite what the fixtures expect")

// A fixture is an archive in testdata: the source of a package, then under
// want/ what is expected of it.
type fixture struct {
	dir     string // in the module, and in testdata with .txtar added
	archive *txtar.Archive
	got     []txtar.File
}

func (m module) addFixtures(kind string) []*fixture {
	m.Helper()
	paths, err := filepath.Glob("testdata/" + kind + "/*.txtar")
	m.must(err)
	var fixtures []*fixture
	for _, p := range paths {
		f := &fixture{dir: kind + "/" + strings.TrimSuffix(filepath.Base(p), ".txtar"), archive: txtar.Parse(m.read(p))}
		for _, file := range f.sources() {
			src := string(file.Data)
			if strings.HasSuffix(file.Name, "_crlf.go") {
				src = "\ufeff" + strings.ReplaceAll(src, "\n", "\r\n")
			}
			m.write(path.Join(f.dir, file.Name), src)
		}
		fixtures = append(fixtures, f)
	}
	return fixtures
}

func (f *fixture) sources() []txtar.File {
	return slices.DeleteFunc(slices.Clone(f.archive.Files), func(file txtar.File) bool { return strings.HasPrefix(file.Name, "want/") })
}

func (f *fixture) add(name, content string) {
	f.got = append(f.got, txtar.File{Name: "want/" + name, Data: []byte(content)})
}

func (f *fixture) compare(t *testing.T) {
	got := txtar.Format(&txtar.Archive{Comment: f.archive.Comment, Files: append(f.sources(), f.got...)})
	if *update {
		if err := os.WriteFile("testdata/"+f.dir+".txtar", got, 0o666); err != nil {
			t.Fatal(err)
		}
	} else if diff := udiff.Unified("want", "got", string(txtar.Format(f.archive)), string(got)); diff != "" {
		t.Errorf("if this change is right, run go test -update:\n%s", diff)
	}
}

func TestFixturesGenerateCompileAndRun(t *testing.T) {
	m := newModule(t)
	fixtures := m.addFixtures("good")
	pkgs := m.generate(m.config("./good/..."))
	m.apply(pkgs)

	var imports, calls string
	for _, f := range fixtures {
		imports += fmt.Sprintf("import %q\n", "fixture/"+f.dir)
		calls += fmt.Sprintf("os.Stdout.WriteString(%q); %s.Run()\n", "-- "+f.dir+" --\n", path.Base(f.dir))
	}
	m.write("main.go", "package main\nimport \"os\"\n"+imports+"func main() {\n"+calls+"}\n")
	outputs := txtar.Parse([]byte(m.goCommand("run", "."))).Files

	hash := regexp.MustCompile(regexp.QuoteMeta(directive.HashLine("")) + ".+")
	for i, f := range fixtures {
		f.add("output", string(outputs[i].Data))
		pkg := pkgs[slices.IndexFunc(pkgs, func(p gen.Package) bool { return p.Dir == filepath.Join(m.dir, f.dir) })]
		for _, name := range slices.Sorted(maps.Keys(pkg.Files)) {
			f.add(name, hash.ReplaceAllString(string(pkg.Files[name]), directive.HashLine("HASH")))
		}
		t.Run(f.dir, f.compare)
	}

	t.Run("gofmt changes nothing", func(t *testing.T) {
		for _, pkg := range pkgs {
			for name, src := range pkg.Files {
				if formatted, err := format.Source(src); err != nil || !bytes.Equal(formatted, src) {
					t.Errorf("%s in %s is not formatted (%v)", name, pkg.Dir, err)
				}
			}
		}
	})
	t.Run("vet and the generated test pass", func(t *testing.T) {
		m := module{t, m.dir}
		m.goCommand("vet", "./good/...")
		m.goCommand("vet", "-tags=pro", "./good/tagged")
		if out := m.goCommand("test", "-v", "./good/tagged"); !strings.Contains(out, "--- PASS: TestWeft") {
			t.Errorf("the generated test did not run:\n%s", out)
		}
	})
	t.Run("a second run gives the same", func(t *testing.T) {
		m := module{t, m.dir}
		again := m.generate(m.config("./good/..."))
		withFiles := slices.DeleteFunc(slices.Clone(pkgs), func(p gen.Package) bool { return len(p.Files) == 0 })
		if !slices.EqualFunc(again, withFiles, func(a, b gen.Package) bool { return reflect.DeepEqual(a.Files, b.Files) && len(a.Obsolete) == 0 }) {
			t.Error("the output changed")
		}
	})
}

func TestFaultsHaveAPositionAndAFix(t *testing.T) {
	m := newModule(t)
	fixtures := m.addFixtures("bad")
	pkgs, err := gen.Run(t.Context(), m.config("./bad/..."))
	faults, ok := errors.AsType[directive.Errors](err)
	if !ok || len(pkgs) > 0 {
		t.Fatalf("got %d packages and error %v, want only faults", len(pkgs), err)
	}
	for _, f := range fixtures {
		var lines string
		for _, fault := range faults {
			if line, ok := strings.CutPrefix(fault.Error(), filepath.Join(m.dir, f.dir)+string(filepath.Separator)); ok {
				// The go command's own words vary with its version.
				lines += regexp.MustCompile(`(cannot load \S+) \(.*\);`).ReplaceAllString(filepath.ToSlash(line), "$1 (…);") + "\n"
			}
		}
		f.add("errors", lines)
		t.Run(f.dir, f.compare)
	}
}
