package vet

import (
	"bytes"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/weft/weft/internal/directive"
	"github.com/weft/weft/internal/load"
	"github.com/weft/weft/internal/sqlrun"
)

var (
	// poolMethod matches the full names of methods that run SQL on a pool of their own.
	poolMethod = regexp.MustCompile(`^\(\*(database/sql\.DB|github\.com/jmoiron/sqlx\.DB|github\.com/jackc/pgx/v\d+(/pgxpool\.Pool|\.Conn))\)\.` +
		`((Must|Named)?(Exec|Query|Begin)\w*|(Get|Select)(Context)?|Prepare\w*|SendBatch|CopyFrom)$`)
	// afterwards matches the functions whose arguments run outside the transaction.
	afterwards = regexp.MustCompile(`^` + weftModule + `(\.After(Commit|Rollback)|/async\.\w+)$`)
)

// transactional is the code that can run under //weft:tx.
type transactional struct {
	functions map[string]function // by full name
	methods   map[string][]string // their full names, by their own
	detached  map[string]bool     // bodies that run outside their caller's transaction
	reached   map[*ast.FuncDecl]bool
	outside   ignored
}

// findTransactional follows the calls of each body that has //weft:tx. A call through an
// interface counts for each method of that name.
func findTransactional(functions map[string]function, advised advisedMethods) *transactional {
	t := &transactional{functions: functions, methods: map[string][]string{}, detached: map[string]bool{}, reached: map[*ast.FuncDecl]bool{}}
	var roots []string
	for name, f := range functions {
		if f.Recv != nil {
			t.methods[f.Name.Name] = append(t.methods[f.Name.Name], name)
		}
		own := advised[name].directives
		if t.detached[name] = own["async"] != nil; own["tx"] == nil {
			continue
		}
		_, otherLayer := own["tx"].Arg("manager")
		propagation, _ := own["tx"].Arg("propagation")
		if text, _ := propagation.Literal(); !otherLayer && !strings.EqualFold(text, "never") {
			roots = append(roots, name)
		}
	}
	for _, name := range roots {
		t.reach(name)
	}
	return t
}

func (t *transactional) reach(name string) {
	f, ok := t.functions[name]
	if !ok || t.reached[f.FuncDecl] {
		return
	}
	t.reached[f.FuncDecl] = true
	ast.Inspect(f.Body, func(n ast.Node) bool {
		call, _ := n.(*ast.CallExpr)
		var fn *types.Func
		if call != nil {
			fn, _ = typeutil.Callee(f.info, call).(*types.Func)
		}
		if _, isGo := n.(*ast.GoStmt); isGo || fn != nil && afterwards.MatchString(fn.Origin().FullName()) {
			t.outside = append(t.outside, n)
			return false
		}
		if fn == nil {
			return true
		}
		callees := []string{fn.Origin().FullName()}
		if recv := fn.Signature().Recv(); recv != nil && types.IsInterface(recv.Type()) {
			callees = slices.DeleteFunc(slices.Clone(t.methods[fn.Name()]), func(name string) bool {
				return t.functions[name].Type.Params.NumFields() != fn.Signature().Params().Len()
			})
		}
		for _, callee := range callees {
			if body := strings.TrimSuffix(callee, fn.Name()) + directive.BodyPrefix + fn.Name(); !t.detached[body] {
				t.reach(callee)
				t.reach(body)
			}
		}
		return true
	})
}

func (t *transactional) has(pos token.Pos) bool {
	for decl := range t.reached {
		if decl.Pos() <= pos && pos < decl.End() {
			return !t.outside.has(pos)
		}
	}
	return false
}

// poolWrites reports each statement that may write, and that runs on a pool itself.
func poolWrites(pass *analysis.Pass) {
	followsContext := sync.OnceValue(func() bool { return callsSQL(filepath.Dir(pass.Fset.Position(pass.Files[0].Package).Filename)) })
	for call := range userNodes[*ast.CallExpr](pass) {
		fn, _ := typeutil.Callee(pass.TypesInfo, call).(*types.Func)
		if fn == nil || !poolMethod.MatchString(fn.FullName()) || slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
			text := pass.TypesInfo.Types[arg].Value
			return text != nil && text.Kind() == constant.String && sqlrun.EffectOf(constant.StringVal(text)) == sqlrun.Reads
		}) {
			continue
		}
		if !strings.Contains(fn.FullName(), "pgx") && followsContext() {
			if len(call.Args) == 0 || !isNamed(pass.TypesInfo.TypeOf(call.Args[0]), "context", "Context") {
				pass.ReportRangef(call, "%s has no context, so //weft:tx would not roll it back; use the method that takes one", types.ExprString(call.Fun))
			}
			continue
		}
		pass.ReportRangef(call, "%s runs on a pool of its own, so //weft:tx would not roll it back; run it on the DB of datasource.New or pgxsource.New", types.ExprString(call.Fun))
	}
}

// callsSQL reports whether the directory's module seems to call (*datasource.DB).SQL. Its result
// cannot be told from a pool by its type, and may be passed down from any package.
func callsSQL(dir string) (found bool) {
	root, _, _ := load.Locate(dir) // the package has been loaded from there
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		switch name := filepath.Base(path); {
		case entry != nil && entry.IsDir() && path != root && (name == "vendor" || name == "node_modules" || name[0] == '.'):
			return fs.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			src, _ := os.ReadFile(path)
			if found = bytes.Contains(src, []byte(datasourcePackage)) && sqlMethod.Match(src); found {
				return fs.SkipAll
			}
		}
		return nil
	})
	return found
}

var sqlMethod = regexp.MustCompile(`\.SQL\(\)|datasource\.DB\)\.SQL\b`)
