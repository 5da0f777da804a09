package wefttest

import (
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weft/weft/internal/directive"
)

// packageDir is where go test starts a test binary. It is read before the package
// under test is initialised, whose TestMain may move elsewhere.
var packageDir, packageDirErr = os.Getwd()

// CheckGenerated fails the test if a directive in the package under test is
// faulty, or if the generated code is older than the directives and signatures
// it is made from. The generated weft_gen_test.go calls it.
//
// It reads the source while the test runs, so the go command's test cache sees
// every edit and every new file. A test binary that is run where there is no
// source skips the test.
func CheckGenerated(t testing.TB) {
	t.Helper()
	if packageDirErr != nil {
		t.Fatal(packageDirErr)
	}
	checkGenerated(t, packageDir)
}

func checkGenerated(t testing.TB, dir string) {
	t.Helper()
	const fix = "run `go generate` or `go tool weft gen` in this package"
	pkg, err := directive.Scan(token.NewFileSet(), dir, nil)
	if err != nil {
		t.Errorf("weft cannot generate this package:\n%v", err)
		return
	}
	if len(pkg.Files) == 0 && len(pkg.Outputs) == 0 {
		t.Skipf("%s holds no Go source to check", pkg.Dir)
		return
	}

	generated := false
	for _, out := range pkg.Outputs {
		name := filepath.Base(out.Path)
		if name == directive.TestFile {
			continue
		}
		generated = true
		switch hashes := slices.Compact(out.Hashes()); {
		case len(hashes) == 1 && !directive.Comparable(hashes[0], pkg.Hash):
			t.Errorf("%s is from another version of weft; %s", name, fix)
		case !slices.Equal(hashes, []string{pkg.Hash}):
			t.Errorf("%s is stale, so the advice that runs is not what the directives say; %s", name, fix)
		}
	}
	if !generated && len(pkg.Types) > 0 {
		t.Errorf("%s is missing; %s", directive.OutputFile, fix)
	}
}
