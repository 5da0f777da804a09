package directive

import (
	"errors"
	"fmt"
	"go/format"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	head  = "package p\n\nimport \"context\"\n\n"
	woven = "type T struct{ weft tWeft }\n\n"
	doGet = "func (t *T) doGet(ctx context.Context, id int) error { return nil }\n"
	get   = "func (t *T) Get(ctx context.Context, id int) error { return nil }\n"
)

type files map[string]string

func scan(t testing.TB, sources files) (*token.FileSet, *Package, Errors) {
	t.Helper()
	contents := make(map[string][]byte)
	for name, src := range sources {
		contents[name] = []byte(src)
	}
	fset := token.NewFileSet()
	pkg, err := scanSources(fset, "", contents)
	faults, _ := errors.AsType[Errors](err)
	return fset, pkg, faults
}

func mustScan(t testing.TB, sources files) *Package {
	t.Helper()
	_, pkg, faults := scan(t, sources)
	if faults != nil {
		t.Fatal(faults)
	}
	return pkg
}

// outline lists each body with its directives and their origins.
func outline(pkg *Package) string {
	var lines []string
	for _, t := range pkg.Types {
		for _, b := range t.Bodies {
			line := fmt.Sprintf("%s %s.%s:", t.File.Path, t.Name, b.Name)
			for _, d := range b.Directives {
				line += fmt.Sprintf(" %s (%s)", d, d.Origin)
			}
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

func TestTypeDirectivesReachTheMethodsTheySelect(t *testing.T) {
	got := outline(mustScan(t, files{"a.go": `package p

import stdctx "context"

type (
	// T is woven.
	//
	//weft:route name=replica ON="List*|Get* | !GetSecret"
	//weft:trace
	T[K comparable] struct{ weft tWeft[K] }
)

func (t *T[K]) doGet(stdctx.Context) error { return nil }

func (t *T[K]) doGetSecret(stdctx.Context) error { return nil }

//weft:route name=primary
//weft:and lag=1s
//weft:trace.slow
func (t *T[K]) doList(ctx stdctx.Context) (n int, err error) { return }

func (t *T[K]) do查询(stdctx.Context) error { return nil }

func (t *T[K]) download(stdctx.Context) error { return nil }

//weft:skip // it is a helper
func (t *T[K]) doRequest(stdctx.Context) error { return nil }

//weft:skip
func (t *T[K]) Close() error { return nil }

type U struct{ weft uWeft }

func (u *U) doPlain(stdctx.Context) error { return nil }

func (u *U) doMath(a, b int) int { return a + b }

type Loom struct{ weft Thread }

type Thread struct{}

func (l *Loom) doWork(stdctx.Context) error { return nil }
`}))
	want := `a.go T.Get: route name=replica (type) trace (type)
a.go T.GetSecret: trace (type)
a.go T.List: route name=replica (type) trace (type) route name=primary lag=1s (method) trace.slow (method)
a.go T.查询: trace (type)
a.go U.Plain:`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestATypeMayBeDeclaredOncePerConstraint(t *testing.T) {
	got := outline(mustScan(t, files{
		"a.go":         head + doGet,
		"t_linux.go":   head + "//weft:x\n" + woven + "func (t *T) doPut(context.Context) error { return nil }\n",
		"t_windows.go": head + "//weft:y\n" + woven + "//weft:skip\nfunc (t *T) Put(context.Context) error { return nil }\n",
	}))
	if want := "t_linux.go T.Get: x (type)\nt_linux.go T.Put: x (type)\nt_windows.go T.Get: y (type)"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestConstraintsJoinLineNameAndCgo(t *testing.T) {
	for _, tc := range []struct{ name, src, want string }{
		{"a.go", "package p", "<nil>"},
		{"linux.go", "package p", "<nil>"},
		{"a_amd64_linux.go", "package p", "linux"},
		{"a_linux_arm64.pb.go", "package p", "linux && arm64"},
		{"a_windows.go", "\ufeff//go:build a || b\r\n\r\npackage p\r\nimport \"C\"", "(a || b) && windows && cgo"},
		{"a.go", "// +build a b\n// +build !c\n\npackage p", "(a || b) && !c"},
		{"a.go", "// +build a\n\n//go:build b\n\npackage p", "b"},
		{"a.go", "// +build a\npackage p", "<nil>"},
		{"a.go", "/* licence */\n\n// +build a\n\npackage p", "<nil>"},
		{"a.go", "//go:build !ignore\n\npackage p", "!ignore"},
	} {
		if got := fmt.Sprint(mustScan(t, files{tc.name: tc.src}).Files[0].Constraint); got != tc.want {
			t.Errorf("%s: got %s, want %s", tc.name, got, tc.want)
		}
	}
}

func TestScanReadsOnlyTheUsersFiles(t *testing.T) {
	dir := t.TempDir()
	for name, src := range (files{
		"a.go":              "not Go, but overlaid",
		"_draft.go":         "broken",
		"a_test.go":         "broken",
		"make.go":           "//go:build ignore\n\npackage main\n{{template}}",
		"old.go":            "// +build ignore\n\npackage main",
		"doc.go":            "package documentation",
		"tools.go":          "//go:build tools\n\npackage tools",
		"weft_gen.go":       "<<<<<<< HEAD\n" + HashLine("1") + "\r\n=======\n" + HashLine("2") + "\n",
		"weft_gen_linux.go": "<<<<<<< HEAD\r\n" + Header + "\r\n",
		"weft_general.go":   "package p",
	}) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(src), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	pkg, err := Scan(token.NewFileSet(), dir, map[string][]byte{
		filepath.Join(dir, "a.go"):        []byte("package p"),
		filepath.Join(dir, "new.go"):      []byte("package p"),
		filepath.Join(dir, "sub", "x.go"): []byte("package sub"),
	})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range pkg.Files {
		got = append(got, filepath.Base(f.Path))
	}
	for _, o := range pkg.Outputs {
		got = append(got, fmt.Sprint(filepath.Base(o.Path), o.Hashes()))
	}
	if want := []string{"a.go", "new.go", "weft_general.go", "weft_gen.go[1 2]", "weft_gen_linux.go[]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Each source has one fault, on the line that holds the marked text.
var faulty = []struct{ src, at, want string }{
	{woven + "//wetf:cache\n" + doGet, "wetf", "exactly //weft:cache"},
	{woven + "//wef:cache ttl=1m\n" + doGet, "wef:", "exactly //weft:cache"},
	{woven + "//weft cache\n" + doGet, "cache", "exactly //weft:cache"},
	{woven + "//weft.cache ttl=1m\n" + doGet, "cache", "exactly //weft:cache"},
	{woven + "// weft:cache.evict\n" + doGet, "cache", "exactly //weft:cache.evict"},
	{woven + "// Get gets.\n//  weft:cache ttl=1m\n" + doGet, "cache", "exactly //weft:cache"},
	{woven + "//weft: tx\n" + doGet, "tx\n", "exactly //weft:tx"},
	{woven + "//weft :tx\n" + doGet, ":tx", "exactly //weft:tx"},
	{woven + "//weft：tx\n" + doGet, "：", "exactly //weft:tx"},
	{woven + "//\u3000weft:tx\n" + doGet, ":tx", "exactly //weft:tx"},
	{woven + "///weft:tx\n" + doGet, ":tx", "exactly //weft:tx"},
	{woven + "//weft:Auth perm=x\n" + doGet, "Auth", "exactly //weft:auth"},
	{woven + "//WEFT:auth\n" + doGet, "auth", "exactly //weft:auth"},
	{woven + "// weft:auth // staff only\n" + doGet, "auth", "exactly //weft:auth"},
	{woven + "// Get gets a user\n// weft:auth admins only\n" + doGet, "auth", "exactly //weft:auth"},
	{woven + "//weft：auth // 需要登录\n" + doGet, "auth", "exactly //weft:auth"},
	{woven + "// weft:auth（需要登录）\n" + doGet, "auth", "exactly //weft:auth"},
	{woven + "//ｗｅｆｔ:auth\n" + doGet, "auth", "exactly //weft:auth"},
	{woven + "//\u200bweft:auth\n" + doGet, "auth", "exactly //weft:auth"},
	{woven + "//go:weft auth\n" + doGet, "auth", "exactly //weft:auth"},
	{woven + "// @weft.Auth\n" + doGet, "Auth", "exactly //weft:auth"},
	{woven + "//weft-auth\n" + doGet, "auth", "exactly //weft:auth"},
	{woven + "// Get gets. //weft:auth perm=a\n" + doGet, "auth", "a line of its own"},
	{woven + "//nolint:all //weft:auth\n" + doGet, "auth", "a line of its own"},
	{woven + "/* weft:tx */\n" + doGet, ":tx", "block comment"},
	{woven + "/*\n * Get gets.\n * //weft:tx\n */\n" + doGet, ":tx", "block comment"},
	{woven + strings.TrimSpace(doGet) + " //weft:tx\n", ":tx", "follows code"},
	{woven + "//weft:tx\n\n" + doGet, ":tx", "remove the blank line"},
	{woven + doGet + "\n//weft:tx\n", ":tx", "attached to no method"},
	{"func f() {\n\t//weft:tx\n}\n", ":tx", "inside the body of f"},
	{"//weft:tx\nfunc f() {}\n", ":tx", "on the function f"},
	{"//weft:skip\nfunc f() {}\n", ":skip", "on the function f"},
	{"type I interface {\n\t//weft:tx\n\tGet()\n}\n", "Get", "context.Context first"},
	{"type I interface {\n\t// weft:tx\n\tGet(context.Context) error\n}\n", ":tx", "exactly //weft:tx"},
	{"type I interface {\n\t//weft:tx\n\terror\n}\n", ":tx", "declare the method in the interface too"},
	{"//weft:tx\ntype I interface {\n\tClose() error\n\tDelete(id int) error\n}\n", "Delete", "or mark it //weft:skip"},
	{"//weft:tx on=Close\ntype I interface {\n\tClose() error\n}\n", "Close()", "context.Context first"},
	{"type I = interface {\n\t//weft:tx\n\tGet(context.Context) error\n}\n", "Get", "remove the ="},
	{"type S struct {\n\t//weft:tx\n\tn int\n}\n", ":tx", "on a field"},
	{"//weft:tx\nvar v int\n", ":tx", "kind var"},
	{"//weft:tx\ntype (\n\tA struct{}\n)\n", ":tx", "group of types"},
	{"//weft:tx\ntype N int\n", ":tx", "not declared as a struct"},
	{"type T []int\n\n//weft:tx\n" + doGet, ":tx", "not declared as a struct"},
	{"//weft:tx\n" + doGet, ":tx", "not a type that is declared"},
	{woven + "//weft:tx\nfunc (t T) doGet(context.Context) error\n", "doGet", "value receiver"},
	{woven + "//weft:tx\nfunc (t *T) doGet(c gin.Context) error\n", "doGet", "context.Context first"},
	{woven + "//weft:tx\nfunc (t *T) doGet(c *gin.Context) error\n", "doGet", "pass c.Request.Context()"},
	{woven + "//weft:tx\nfunc (t *T) doGet(context.Context)\n", "doGet", "error last"},
	{"//weft:tx\n" + woven + "func (t *T) doSum(a int) int\n", "doSum", "or mark it //weft:skip"},
	{"//weft:tx\n" + woven + "func (t *T) Close() error\n", "Close", "or mark it //weft:skip"},
	{"//weft:tx\n" + woven + get, "Get", "`go tool weft fix`, which renames it to doGet, or mark"},
	{woven + "//weft:tx\n" + get, "Get", "`go tool weft fix`"},
	{woven + "//weft:tx\n" + get + "func (t *T) doGet()\n", ") Get", "doGet exists"},
	{woven + "//weft:tx\nfunc (t *T) get(context.Context) error\n", "get(", "neither exported nor a body"},
	{"type T struct{}\n\n//weft:tx\n" + doGet, "type T", "add the field `weft tWeft`"},
	{"type T struct{ weft *tWeft }\n\n//weft:tx\n" + doGet, "type T", "not a pointer"},
	{woven + "type U struct{ weft tWeft }\n", "type U", "such as uWeft"},
	{woven + get + doGet, "doGet", "Get exists at a.go:7"},
	{"type T struct {\n\tweft tWeft\n\tGet  int\n}\n" + doGet, "doGet", "Get exists"},
	{woven + "func (t *T) weave() {}\n", "weave", "another name"},
	{"//weft:tx on=Put*\n" + woven + doGet, ":tx", "matches no method"},
	{"//weft:tx\n" + woven + "//weft:skip\n" + doGet, ":tx", "matches no method"},
	{"//weft:tx\n" + woven + doGet + "type A = T\n\nfunc (a *A) Put(context.Context) error\n", "Put", "through the alias A"},
	{woven + "type A = *T\n\n//weft:tx\nfunc (a A) doPut(context.Context) error\n", "doPut", "make its receiver *T"},
	{"//weft:tx on=doGet\n" + woven + doGet, ":tx", "not a pattern"},
	{"//weft:tx on=Get,Put\n" + woven + doGet, ":tx", "not a pattern"},
	{woven + "//weft:tx on=Get\n" + doGet, ":tx", "remove on="},
	{"//weft:skip\n" + woven, ":skip", "no effect on a type"},
	{woven + "//weft:tx\n//weft:skip\n" + doGet, ":skip", "beside other directives"},
	{woven + "//weft:skip tx\n" + doGet, ":skip", "no arguments"},
	{woven + "//weft:and a=b\n" + doGet, ":and", "no directive to continue"},
	{woven + "//weft:x a=1\n//weft:and A=2\n//weft:and b=3\n" + doGet, "A=2", "given twice"},
	{"func {\n", "func {", "Go syntax"},
}

func TestEveryStrayDirectiveIsAnErrorWithItsFix(t *testing.T) {
	for _, tc := range faulty {
		src := head + tc.src
		variants := []string{src, "\ufeff" + strings.ReplaceAll(src, "\n", "\r\n")}
		if formatted, err := format.Source([]byte(src)); err == nil {
			variants = append(variants, string(formatted))
		}
		for _, src := range variants {
			text := strings.ReplaceAll(src, "\r", "")
			before, _, _ := strings.Cut(text, tc.at)
			line := 1 + strings.Count(before, "\n")
			_, _, faults := scan(t, files{"a.go": src})
			if len(faults) != 1 || faults[0].Pos.Line != line || faults[0].Fix == "" || !strings.Contains(faults[0].Error(), tc.want) {
				t.Errorf("in\n%s\ngot %v\nwant one error on line %d with %q", src, faults, line, tc.want)
			}
		}
	}
}

func TestErrorsOfAllFilesComeSortedWithTheirKinds(t *testing.T) {
	_, _, faults := scan(t, files{
		"b.go":      head + "//weft:tx\n" + get,
		"a.go":      head + "type T struct{}\n",
		"a_test.go": head + "//weft:tx\n" + doGet,
	})
	want := "a.go:5:6: T has directives but no weft field; run `go tool weft fix`, or add the field `weft tWeft`\n" +
		"a_test.go:5:1: //weft:tx is in a test file, for which weft generates nothing; move the type and its methods to a file that does not end in _test.go\n" +
		"b.go:6:13: T.Get has a directive but is not a body; run `go tool weft fix`, which renames it to doGet"
	if faults.Error() != want {
		t.Fatalf("got\n%v\nwant\n%s", faults, want)
	}
	if got := []Kind{faults[0].Kind, faults[1].Kind, faults[2].Kind}; !slices.Equal(got, []Kind{NeedsField, Invalid, NeedsBody}) {
		t.Errorf("kinds are %v", got)
	}
}

func TestProseAboutWeftIsNoError(t *testing.T) {
	for _, prose := range []string{
		"// weft: the field is generated",
		"// weft：这个字段是生成的",
		"// weft generates Get.",
		"// weft.App",
		"// weft.New returns an App",
		"// It is written by\n// weft gen",
		"// Try it with\n// weft cron",
		"// weft:cache is what makes it fast",
		"// weft:auth checks the caller",
		"// weft:cache 会将结果缓存",
		"// weft:tx isn't needed here, as it only reads.",
		"// weft:cache only keeps results that succeed.",
		"// Get reads one row, so it needs no\n// weft:tx around it.",
		"// weft:tx 保证 Get 和 Put 在同一个事务中。",
		"// 这里不需要 //weft:tx",
		"// Get is partly\n// weft-generated",
		"// It honours `//weft:tx timeout=1s`",
		"// weft:auth, weft:cache and weft:tx apply here",
		"// It is fast because of\n// weft:cache.",
		"// It needs the package\n// weft/cache",
		"// 参见 //weft:cache",
		"// wefttest",
		"// - weft:auth",
		"// left: right",
		"// See //weft:cache.",
		"// //weft:cache ttl=1m",
		"// Write\n//\n//\t//weft:cache ttl=1m\n//\tfunc (t *T) doGet()",
		"// For example:\n//\n//\tweft:cache ttl=1m",
		"/*\nFor example:\n\n\t//weft:cache ttl=1m\n*/",
		"//nolint:all",
	} {
		if _, _, faults := scan(t, files{"a.go": prose + "\n" + head + woven + prose + "\n" + doGet}); faults != nil {
			t.Errorf("%q: %v", prose, faults)
		}
	}
}

func TestFieldTypeForLowersTheLeadingWord(t *testing.T) {
	for name, want := range map[string]string{"Users": "usersWeft", "APIKeys": "apiKeysWeft", "DB": "dbWeft", "repo": "repoWeft", "用户": "用户Weft"} {
		if got := FieldTypeFor(name); got != want {
			t.Errorf("FieldTypeFor(%s) = %s, want %s", name, got, want)
		}
	}
}

func FuzzScan(f *testing.F) {
	f.Add(hashed)
	for _, tc := range faulty {
		f.Add(head + tc.src)
	}
	for _, tc := range values {
		f.Add(withArgs("v=" + tc.value))
	}
	f.Fuzz(func(t *testing.T, src string) {
		fset, pkg, faults := scan(t, files{"a.go": src})
		for _, e := range faults {
			if e.Pos.Filename != "a.go" || e.Pos.Line < 1 || e.Msg == "" || e.Fix == "" {
				t.Fatalf("the error lacks a position or a fix: %#v", e)
			}
		}
		if faults != nil || strings.Contains(src, "\r") {
			return
		}
		for _, typ := range pkg.Types {
			for _, b := range typ.Bodies {
				for _, d := range b.Directives {
					for _, arg := range d.Args {
						if !strings.HasPrefix(src[fset.Position(arg.Pos).Offset:], arg.Name+"="+arg.Raw) {
							t.Fatalf("%s=%s is not at its position", arg.Name, arg.Raw)
						}
					}
				}
			}
		}
		if crlf := mustScan(t, files{"a.go": strings.ReplaceAll(src, "\n", "\r\n")}); crlf.Hash != pkg.Hash {
			t.Fatal("CRLF moves the hash")
		}
	})
}

func TestAFileThatIsSavedWronglySaysSo(t *testing.T) {
	for src, want := range map[string]string{
		head + "// \xd3\xc3\xbb\xa7\n":       "UTF-8", // GBK
		"p\x00a\x00c\x00k\x00":               "UTF-8", // UTF-16
		strings.ReplaceAll(head, "\n", "\r"): "line ends",
		"package p\r\nfunc\r\n":              "Go syntax",
	} {
		if _, _, faults := scan(t, files{"a.go": src}); len(faults) != 1 || !strings.Contains(faults[0].Fix, want) {
			t.Errorf("%q: got %v, want %q", src, faults, want)
		}
	}
}
