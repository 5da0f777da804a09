package vet

import (
	"go/ast"
	"go/constant"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/weft/weft/internal/sqlrun"
)

// poolMethod matches the full names of methods that run SQL on a pool of their own.
var poolMethod = regexp.MustCompile(`^\(\*(database/sql\.DB|github\.com/jmoiron/sqlx\.DB|github\.com/jackc/pgx/v\d+(/pgxpool\.Pool|\.Conn))\)\.` +
	`((Must|Named)?(Exec|Query|Begin)\w*|(Get|Select)(Context)?|Prepare\w*|SendBatch|CopyFrom)$`)

// transactional returns the code that can run under //weft:tx.
func (g *callGraph) transactional() *region {
	r := g.region("async", "job")
	for name, m := range g.advised {
		if !m.has("tx") {
			continue
		}
		_, otherLayer := m.directives["tx"].Arg("manager")
		propagation, _ := m.directives["tx"].Arg("propagation")
		if text, _ := propagation.Literal(); !otherLayer && !strings.EqualFold(text, "never") {
			r.addFunction(name)
		}
	}
	return r
}

// poolWrites reports each statement that may write, and that runs on a pool itself.
func poolWrites(pass *analysis.Pass) {
	followsContext := sync.OnceValue(func() bool { return callsSQL(dirOf(pass.Fset, pass.Files)) })
	for call := range userNodes[*ast.CallExpr](pass) {
		fn := calleeOf(pass.TypesInfo, call)
		if fn == nil || !poolMethod.MatchString(fn.FullName()) || slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
			text := pass.TypesInfo.Types[arg].Value
			return text != nil && text.Kind() == constant.String && sqlrun.EffectOf(constant.StringVal(text)) == sqlrun.Reads
		}) {
			continue
		}
		if !strings.Contains(fn.FullName(), "pgx") && followsContext() {
			if len(call.Args) == 0 || !isContext(pass.TypesInfo.TypeOf(call.Args[0])) {
				pass.ReportRangef(call, "%s has no context, so //weft:tx would not roll it back; use the method that takes one", types.ExprString(call.Fun))
			}
			continue
		}
		pass.ReportRangef(call, "%s runs on a pool of its own, so //weft:tx would not roll it back; run it on the DB of datasource.New or pgxsource.New", types.ExprString(call.Fun))
	}
}
