package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// markAspect is an aspect that needs no store: it adds its text to the result.
const markAspect = `package mark

import (
	"context"

	"github.com/weft/weft"
)

const (
	Stage      = weft.StageCache
	FirstStage = weft.StageAuth
)

type Options struct{ Text string }

func Aspect[A any](m *weft.Method[A, string], o Options) error {
	m.Around(Stage, func(next weft.Func[A, string]) weft.Func[A, string] {
		return func(ctx context.Context, a A) (string, error) {
			s, err := next(ctx, a)
			return s + o.Text, err
		}
	})
	return nil
}

func First[A, R any](*weft.Method[A, R], struct{}) error { return nil }
`

// A module is a temporary module, named shop, that uses this checkout of weft.
type module struct {
	*testing.T
	dir string
}

func newModule(t *testing.T, files map[string]string) module {
	t.Parallel()
	m := module{t, t.TempDir()}
	root, err := filepath.Abs("../..")
	m.must(err)
	checkout := module{t, root}
	const path = "github.com/weft/weft"
	goMod := strings.Replace(checkout.read("go.mod"), "module "+path, "module shop", 1)
	m.write("go.mod", fmt.Sprintf("%s\nrequire %s v0.0.0\nreplace %[2]s => %q\ntool %[2]s/cmd/weft\n", goMod, path, root))
	m.write("go.sum", checkout.read("go.sum"))
	m.write("mark/mark.go", markAspect)
	for name, content := range files {
		m.write(name, content)
	}
	return m
}

func (m module) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m module) path(name string) string { return filepath.Join(m.dir, name) }

func (m module) read(name string) string {
	m.Helper()
	data, err := os.ReadFile(m.path(name))
	m.must(err)
	return string(data)
}

func (m module) write(name, content string) {
	m.Helper()
	m.must(os.MkdirAll(filepath.Dir(m.path(name)), 0o777))
	m.must(os.WriteFile(m.path(name), []byte(content), 0o666))
}

func (m module) edit(name, from, to string) {
	m.Helper()
	m.contains(m.read(name), from)
	m.write(name, strings.Replace(m.read(name), from, to, 1))
}

// age backdates every file, as the go command caches no test that reads new ones.
func (m module) age() {
	old := time.Now().Add(-time.Hour)
	for name := range m.snapshot() {
		m.must(os.Chtimes(m.path(name), old, old))
	}
}

func (m module) snapshot() map[string]string {
	files := make(map[string]string)
	m.must(fs.WalkDir(os.DirFS(m.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = m.read(name)
		}
		return err
	}))
	return files
}

// untouched runs the function, which must change no file.
func (m module) untouched(f func()) {
	m.Helper()
	before := m.snapshot()
	if f(); !maps.Equal(before, m.snapshot()) {
		m.Error("files were changed")
	}
}

// weft runs the command, expects the exit status, and returns all it printed.
func (m module) weft(status int, args ...string) string {
	m.Helper()
	var out strings.Builder
	if got := run(m.Context(), &env{dir: m.dir, stdout: &out, stderr: &out}, args); got != status {
		m.Fatalf("weft %s: exit status %d, want %d\n%s", strings.Join(args, " "), got, status, &out)
	}
	return filepath.ToSlash(out.String())
}

func (m module) goCommand(succeeds bool, args ...string) string {
	m.Helper()
	cmd := exec.CommandContext(m.Context(), "go", args...)
	cmd.Dir = m.dir
	out, err := cmd.CombinedOutput()
	if (err == nil) != succeeds {
		m.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return string(out)
}

func (m module) contains(text string, wants ...string) {
	m.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			m.Errorf("%q is not in\n%s", want, text)
		}
	}
}
