package integration

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/imports"
)

var (
	// The groups are a file's name, its hidden code and its visible code. A fence
	// without a comment matches with no name.
	codePattern = regexp.MustCompile("(?ms)" +
		"^<!-- file: (\\S+)(?:\n(.*?)^-->| -->\n+```go\n(.*?)^```)" +
		"|^[ \t>]*(?:```+|~~~+) *(?i:go|golang)\\b|^<!-- file:")
	packageClause = regexp.MustCompile(`(?m)^package \w+`)
)

// A block is Go code from a page.
type block struct{ file, code string }

func parsePage(text string) ([]block, error) {
	var blocks []block
	for _, at := range codePattern.FindAllStringSubmatchIndex(text, -1) {
		group := func(template string) string { return string(codePattern.ExpandString(nil, template, text, at)) }
		b := block{file: group("$1"), code: group("$2$3")}
		if !filepath.IsLocal(b.file) || path.Ext(b.file) != ".go" {
			return nil, fmt.Errorf("line %d: a Go block and its file's name go together; write <!-- file: dir/name.go --> above ```go",
				1+strings.Count(text[:at[0]], "\n"))
		}
		blocks = append(blocks, b)
	}
	return blocks, nil
}

// source returns the block as a whole file, which imports those of the packages that it uses.
func (b block) source(packages []string) (string, error) {
	if packageClause.MatchString(b.code) {
		return b.code, nil
	}
	var src strings.Builder
	fmt.Fprintf(&src, "package %s\n", path.Base(path.Dir(path.Join(shopModule, b.file))))
	for _, p := range packages {
		fmt.Fprintf(&src, "import %q\n", p)
	}
	whole, err := imports.Process(b.file, []byte(src.String()+"\n"+b.code), nil)
	return string(whole), err
}

// writePages adds the pages' code to the workspace.
func (w *workspace) writePages(pages ...string) {
	w.t.Helper()
	packages := publicPackages(w.t)
	written := map[string]string{}
	for _, page := range pages {
		blocks, err := parsePage(read(w.t, checkout, page))
		if err != nil {
			w.t.Fatalf("%s: %v", page, err)
		}
		for _, b := range blocks {
			if other, taken := written[b.file]; taken {
				w.t.Fatalf("%s: %s is already a block of %s; give each block its own file", page, b.file, other)
			}
			written[b.file] = page
			w.writeBlock(b, packages)
		}
	}
}

func (w *workspace) writeBlock(b block, packages []string) {
	w.t.Helper()
	src, err := b.source(packages)
	must(w.t, err) // it names the file
	w.write(b.file, src)
}

func publicPackages(t *testing.T) []string {
	var packages []string
	private := regexp.MustCompile(`(^|/)(cmd|internal|testdata)/|_test\.go$`)
	for _, dir := range adapterModules(t) {
		packages = append(packages, path.Join(weftModule, dir))
	}
	for _, name := range moduleFiles(t, ".") {
		if path.Ext(name) == ".go" && !private.MatchString(name) {
			packages = append(packages, path.Join(weftModule, path.Dir(name)))
		}
	}
	slices.Sort(packages)
	return slices.Compact(packages)
}

func TestCodeWithoutAFileIsRefused(t *testing.T) {
	for _, page := range []string{
		"```go\nvar x int\n```\n",
		"- item\n\n  ```Go\n  var x int\n  ```\n",
		"<!-- file: a/a.go -->\nText.\n",
		"<!-- file: a/a.txt -->\n```go\nvar x int\n```\n",
	} {
		if blocks, err := parsePage(page); err == nil {
			t.Errorf("%q gives %v, want an error", page, blocks)
		}
	}
}
