package gen_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/weft/weft/internal/gen"
)

// A module is a temporary module, named fixture, that uses this checkout of weft
// and has the aspects of testdata/aspects.txtar.
type module struct {
	testing.TB
	dir string
}

func newModule(tb testing.TB) module {
	tb.Helper()
	tb.Setenv("GOWORK", "off")
	m := module{tb, tb.TempDir()}
	root, err := filepath.Abs("../..")
	m.must(err)
	const path = "github.com/weft/weft"
	goMod := strings.Replace(string(m.read(filepath.Join(root, "go.mod"))), "module "+path, "module fixture", 1)
	m.write("go.mod", fmt.Sprintf("%s\nrequire %s v0.0.0\nreplace %[2]s => %q\n", goMod, path, root))
	m.write("go.sum", string(m.read(filepath.Join(root, "go.sum"))))
	for _, f := range txtar.Parse(m.read("testdata/aspects.txtar")).Files {
		m.write(f.Name, string(f.Data))
	}
	return m
}

func (m module) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m module) read(path string) []byte {
	m.Helper()
	data, err := os.ReadFile(path)
	m.must(err)
	return data
}

func (m module) write(name, content string) {
	m.Helper()
	path := filepath.Join(m.dir, name)
	m.must(os.MkdirAll(filepath.Dir(path), 0o777))
	m.must(os.WriteFile(path, []byte(content), 0o666))
}

func (m module) config(patterns ...string) gen.Config {
	return gen.Config{
		Dir:      m.dir,
		Patterns: patterns,
		Builtins: []string{"fixture/aspects/trace", "fixture/aspects/later", "fixture/aspects/show", "github.com/weft/weft/cache", "github.com/weft/weft/dedupe"},
		Validators: map[string]func(string) error{"fixture/aspects/show.Spec": func(spec string) error {
			if !strings.HasPrefix(spec, "@") {
				return errors.New("it has no @; start it with one")
			}
			return nil
		}},
	}
}

func (m module) generate(cfg gen.Config) []gen.Package {
	m.Helper()
	pkgs, err := gen.Run(m.Context(), cfg)
	m.must(err)
	return pkgs
}

// apply does what weft gen does with the generator's result.
func (m module) apply(pkgs []gen.Package) {
	m.Helper()
	for _, pkg := range pkgs {
		for name, src := range pkg.Files {
			m.must(os.WriteFile(filepath.Join(pkg.Dir, name), src, 0o666))
		}
		for _, name := range pkg.Obsolete {
			m.must(os.Remove(filepath.Join(pkg.Dir, name)))
		}
	}
}

func (m module) goCommand(args ...string) string {
	m.Helper()
	cmd := exec.CommandContext(m.Context(), "go", args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = m.dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		m.Fatalf("go %s: %v\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return string(out)
}
