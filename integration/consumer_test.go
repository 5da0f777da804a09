package integration

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

// The two ways take turns, or each would compile the libraries that the other is compiling. Both give
// the same files, so what does not depend on the way is checked only for the zip.
func TestModuleGetsWeft(t *testing.T) {
	t.Parallel()
	t.Run("FromGitAsTheReadmeSays", getFromGit)
	t.Run("FromAZip", getFromZip)
}

func getFromGit(t *testing.T) {
	repo := copyCheckout(t)
	// A fixed date gives the same files the same version, which the build cache knows.
	repo.setenv("GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_AUTHOR_DATE=2026-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2026-01-01T00:00:00Z")
	repo.run("git", "init", "--initial-branch=main")
	repo.run("git", "add", ".")
	repo.run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Snapshot")

	script := regexp.MustCompile("(?s)<!-- script: depend -->\n```sh\n(.*?)```").FindStringSubmatch(read(t, checkout, "README.md"))
	if script == nil {
		t.Fatal("README.md has no shell block under <!-- script: depend -->")
	}
	w := newConsumer(t)
	w.setenv("WEFT_REPO=file://"+repo.dir, "GIT_CONFIG_GLOBAL="+filepath.Join(w.dir, "gitconfig"))
	// A git older than 2.32 fails here, before the script could change the user's own settings.
	w.write("gitconfig", "[test]\nisolated = true\n")
	w.run("git", "config", "--global", "test.isolated")
	w.run("sh", "-ec", script[1])
	w.runFirstProgram()
	w.setenv("GOPRIVATE=" + path.Dir(weftModule)) // as the script has exported
	w.addAdapters()
}

func getFromZip(t *testing.T) {
	version := module.Version{Path: weftModule, Version: "v0.0.1"}
	repo, proxy := copyCheckout(t), newWorkspace(t)
	for _, dir := range append(adapterModules(t), ".") {
		version := module.Version{Path: path.Join(weftModule, dir), Version: version.Version}
		var archive bytes.Buffer
		must(t, zip.CreateFromDir(&archive, version, filepath.Join(repo.dir, dir)))
		prefix := version.Path + "/@v/" + version.Version
		proxy.write(version.Path+"/@v/list", version.Version)
		proxy.write(prefix+".zip", archive.String())
		proxy.write(prefix+".mod", read(t, checkout, dir, "go.mod"))
		proxy.write(prefix+".info", `{"Version":"`+version.Version+`"}`)
	}

	w := newConsumer(t)
	w.setenv("GOPROXY=file://"+proxy.dir+","+w.run("go", "env", "GOPROXY"), "GONOSUMDB="+weftModule, "GONOPROXY=none")
	w.run("go", "mod", "edit", "-require", version.String(), "-tool", weftModule+"/cmd/weft")
	w.run("go", "mod", "tidy")
	if got := w.run("go", "tool", "weft", "version"); !strings.Contains(got, version.Version) {
		t.Errorf("weft version prints %q, want %s", got, version.Version)
	}
	w.runFirstProgram()
	w.testFirstProgram()
	w.addAdapters()
	w.run("go", "build", "-o", os.DevNull, ".")
}

// addAdapters checks that their libraries come with the adapters, and not before.
func (w *workspace) addAdapters() {
	w.run("go", "mod", "tidy")
	heavy := regexp.MustCompile(`(?m)^.*(jackc/pgx|google.golang.org/grpc|riverqueue|hibiken|gin-gonic|labstack).*$`)
	if found := heavy.FindAllString(w.run("go", "mod", "graph"), -1); found != nil {
		w.t.Errorf("a plain user's module graph has %q", found)
	}
	imports, get := "package main\n", []string{"get"}
	for _, dir := range adapterModules(w.t) {
		imports += fmt.Sprintf("import _ %q\n", weftModule+"/"+dir)
		get = append(get, weftModule+"/"+dir+"@latest")
	}
	w.write("adapters.go", imports)
	w.run("go", get...)
	w.run("go", "mod", "tidy") // which fails if an import is in no module
}

func copyCheckout(t *testing.T) *workspace {
	w := newWorkspace(t)
	for _, dir := range append(adapterModules(t), ".") {
		for _, name := range moduleFiles(t, dir) {
			w.write(name, read(t, checkout, name))
		}
	}
	return w
}

// newConsumer returns an empty module with a module cache of its own, so that no
// made-up version of weft outlives the test. The user's cache is its first proxy,
// and -trimpath lets the build cache serve it wherever it is.
func newConsumer(t *testing.T) *workspace {
	w := newWorkspace(t)
	goEnv := func(name string) string { return w.run("go", "env", name) }
	w.setenv(
		"GOPROXY=file://"+goEnv("GOMODCACHE")+"/cache/download,"+goEnv("GOPROXY"),
		"GOFLAGS="+goEnv("GOFLAGS")+" -modcacherw -trimpath",
		"GOMODCACHE="+t.TempDir(),
		"GIT_ALLOW_PROTOCOL=file",
	)
	w.run("go", "mod", "init", shopModule)
	return w
}

// runFirstProgram checks that the tutorial's first program is advised however it is built.
func (w *workspace) runFirstProgram() {
	t := w.t
	for _, s := range steps(t, tutorial) {
		if strings.Contains(s.text, "$ go run .") {
			break
		}
		if s.file != "" {
			w.write(s.file, s.text)
		}
	}
	w.run("go", "generate", "./...")

	built, installed := t.TempDir(), t.TempDir()
	w.setenv("GOBIN=" + installed)
	w.run("go", "build", "-o", built, ".")
	w.run("go", "install", ".")
	for _, dir := range []string{built, installed} {
		out := w.run(filepath.Join(dir, "shop"))
		if !strings.Contains(read(t, checkout, tutorial), "$ go run .\n"+out+"\n```") {
			t.Errorf("the program's output is not what %s shows:\n%s", tutorial, out)
		}
	}
}

// testFirstProgram checks that the tutorial's tests pass, and notice code that is not generated again.
func (w *workspace) testFirstProgram() {
	t := w.t
	w.run("go", "test", "-race", "-cover", "./prices")

	const file = "prices/prices.go"
	w.write(file, strings.Replace(read(t, w.dir, file), "ttl=10m", "ttl=5m", 1))
	if out, err := w.try("go", "test", "-race", "-cover", "./prices"); err == nil || !strings.Contains(out, "stale") {
		t.Errorf("after a directive was edited, go test gives %v, want it to fail as stale:\n%s", err, out)
	}
}
