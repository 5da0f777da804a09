package integration

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	weftModule = "github.com/weft/weft"
	shopModule = "example.com/shop"
	checkout   = ".."
)

// A workspace is a directory in which to run commands.
type workspace struct {
	t   *testing.T
	dir string
	env []string
}

func newWorkspace(t *testing.T) *workspace {
	return &workspace{t: t, dir: t.TempDir(), env: []string{"GOWORK=off"}}
}

func (w *workspace) setenv(env ...string) { w.env = append(w.env, env...) }

func (w *workspace) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(w.t.Context(), name, args...)
	cmd.Dir = w.dir
	cmd.Env = append(cmd.Environ(), w.env...)
	return cmd
}

func (w *workspace) try(name string, args ...string) (string, error) {
	out, err := w.command(name, args...).CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (w *workspace) run(name string, args ...string) string {
	w.t.Helper()
	out, err := w.try(name, args...)
	if err != nil {
		w.t.Fatalf("%s %s: %v\n%s", name, strings.Join(args, " "), err, out)
	}
	return out
}

func (w *workspace) write(name, text string) {
	w.t.Helper()
	path := filepath.Join(w.dir, name)
	must(w.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(w.t, os.WriteFile(path, []byte(text), 0o644))
}

// useCheckout makes the workspace a module that has this checkout's weft as its tool.
func (w *workspace) useCheckout() {
	w.run("go", "mod", "init", shopModule)
	w.run("go", "mod", "edit", "-replace", weftModule+"="+abs(w.t, checkout), "-tool", weftModule+"/cmd/weft")
	w.run("go", "mod", "tidy")
}

// adapterModules returns the folders of the published modules besides the main one.
func adapterModules(t *testing.T) (dirs []string) {
	for line := range strings.Lines(newWorkspace(t).run(abs(t, checkout, "scripts/modules"))) {
		dir := path.Clean(strings.TrimSpace(line))
		if top, _, _ := strings.Cut(dir, "/"); !slices.Contains([]string{".", "bench", "examples", "integration"}, top) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func abs(t *testing.T, path ...string) string {
	name, err := filepath.Abs(filepath.Join(path...))
	must(t, err)
	return name
}

// moduleFiles returns the files of the module in a folder of the checkout, committed or not.
func moduleFiles(t *testing.T, dir string) []string {
	t.Helper()
	var names []string
	root := os.DirFS(checkout)
	must(t, fs.WalkDir(root, dir, func(name string, d fs.DirEntry, err error) error {
		if err != nil || name == dir {
			return err
		}
		_, noModule := fs.Stat(root, name+"/go.mod")
		switch hidden := strings.HasPrefix(d.Name(), "."); {
		case d.IsDir() && (hidden || noModule == nil):
			return fs.SkipDir
		case d.Type().IsRegular() && !hidden:
			names = append(names, name)
		}
		return nil
	}))
	return names
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
