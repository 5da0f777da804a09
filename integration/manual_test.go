package integration

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func pages(t *testing.T) []string {
	return slices.DeleteFunc(moduleFiles(t, "."), func(name string) bool {
		return path.Ext(name) != ".md" || strings.Contains(name, "/") && !strings.HasPrefix(name, "docs/")
	})
}

// newManualModule returns a module that has this one's requirements, and no code.
func newManualModule(t *testing.T) *workspace {
	root := abs(t, checkout)
	w := newWorkspace(t)
	w.write("go.mod", read(t, "go.mod"))
	w.write("go.sum", read(t, "go.sum"))
	w.run("go", "mod", "edit", "-module", shopModule, "-replace", weftModule+"="+root)
	for _, name := range adapterModules(t) {
		w.run("go", "mod", "edit", "-replace", weftModule+"/"+name+"="+filepath.Join(root, name))
	}
	return w
}

func TestManualsCodeCompilesAndPasses(t *testing.T) {
	t.Parallel()
	w := newManualModule(t)
	w.writePages(slices.DeleteFunc(pages(t), func(page string) bool { return slices.Contains(tutorials, page) })...)

	w.run("go", "tool", "weft", "gen", "./...")
	w.run("go", "vet", "./...")
	w.run("go", "tool", "weft", "vet", "./...")
	t.Log(w.run("go", "test", "./..."))
}

func TestManualsLinksLeadToFiles(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]+\.md|[\w.]+/[\w./-]*)(?:#[^)]*)?\)`)
	for _, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(read(t, checkout, page), -1) {
			if _, err := os.Stat(filepath.Join(checkout, path.Dir(page), match[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
