package weft_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/weft/weft"

var concerns = []string{"async", "audit", "auth", "breaker", "bulkhead", "cache", "datasource", "dedupe", "fallback", "job", "limit", "lock", "retry", "schedule", "scope", "timeout", "tx", "validate"}

// list returns the fields of each line that go list prints, less the module's path.
func list(t *testing.T, format string) (lines [][]string) {
	t.Helper()
	out := must(exec.CommandContext(t.Context(), "go", "list", "-f", format, "./...").Output())
	for line := range strings.Lines(strings.NewReplacer(module+"/", "./", module, ".").Replace(string(out))) {
		lines = append(lines, strings.Fields(line))
	}
	return lines
}

// top returns the first element of a path in the module, or "" for the root.
func top(path string) string { return strings.Split(path+"//", "/")[1] }

// A package may import only those of lower layers, and those that it is part of.
func TestImportsPointOneWay(t *testing.T) {
	layers := [][]string{
		{"dialect", "key", "txn", "vary"},
		{""},
		{"weftgen"},
		{"receipt"},
		{"auth", "datasource", "fleet", "lock"}, // whose public API other concerns use
		{"bulkhead"},
		{"breaker"},
		concerns,
		{"store", "web", "console", "otelweft"},
		{"wefttest"},
		{"cmd"},
	}
	layer := func(name string) int {
		return slices.IndexFunc(layers, func(names []string) bool { return slices.Contains(names, name) })
	}
	for _, paths := range list(t, `{{.ImportPath}} {{join .Deps " "}}`) {
		from := top(paths[0])
		if strings.Contains(paths[0], "/internal/") {
			continue // what these import counts for the packages that import them
		}
		if layer(from) < 0 {
			t.Errorf("%s is in no layer", paths[0])
		}
		for _, path := range paths[1:] {
			switch host, _, _ := strings.Cut(path, "/"); {
			case host == "." && top(path) != from && layer(top(path)) >= layer(from):
				t.Errorf("%s imports %s", paths[0], path)
			case host != "." && strings.Contains(host, ".") && layer(from) <= layer("weftgen"):
				t.Errorf("%s imports %s, which is not in the standard library", paths[0], path)
			}
		}
	}
}

// Concerns may share private code that anybody could have written, but nothing that
// reaches into the core or into another concern.
func TestConcernsUseOnlyWhatAnyAspectCan(t *testing.T) {
	libraries := []string{"breaker", "fields", "journal", "notfound", "process", "redact", "retry", "sqlerr", "sqlfacade", "sqlrun", "tasks", "token", "value"}
	sharesState := regexp.MustCompile(`context\.WithValue|weft\.(Carry|Carried|Provide|Ensure|Lookup|MethodState|SiteState)\b`)
	usesLibraryType := regexp.MustCompile(`weft\.(Carried|Provide|Ensure|Lookup|MethodState|SiteState)\[\*?(` + strings.Join(libraries, "|") + `)\.`)
	for _, paths := range list(t, `{{.ImportPath}}`) {
		forbidden := usesLibraryType
		switch {
		case slices.Contains(libraries, strings.TrimPrefix(paths[0], "./internal/")):
			forbidden = sharesState
		case !slices.Contains(concerns, top(paths[0])) || strings.HasSuffix(paths[0], "/fixture"):
			continue
		}
		for _, file := range must(filepath.Glob(paths[0] + "/*.go")) {
			source := must(os.ReadFile(file))
			if found := forbidden.Find(source); found != nil && !strings.HasSuffix(file, "_test.go") {
				t.Errorf("%s shares state through a private package: %s", file, found)
			}
			for _, m := range regexp.MustCompile(`"`+module+`/(weftgen|internal/(\w+))"`).FindAllSubmatch(source, -1) {
				toDrivers := paths[0] == "./datasource" && string(m[2]) == "native" // which is no concern, and not the core
				if !slices.Contains(libraries, string(m[2])) && !toDrivers && !strings.HasSuffix(file, "_test.go") {
					t.Errorf("%s imports %s, which a user's aspect cannot", file, m[1])
				}
			}
		}
	}
}
