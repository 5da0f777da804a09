package vet

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"

	"golang.org/x/tools/go/analysis"
)

var (
	// runsInTransaction matches the libraries' functions that call an argument in a transaction.
	runsInTransaction = regexp.MustCompile(`^\(\*(gorm\.io/gorm\.DB|xorm\.io/xorm\.Engine)\)\.Transaction$|` +
		`^\(\*?github\.com/uptrace/bun\.\w+\)\.RunInTx$|^github\.com/jackc/pgx/v\d+\.Begin(Tx)?Func$`)
	// announces matches the functions that put a transaction in the context.
	announces = regexp.MustCompile(`^` + weftModule + `(\.WithTransaction|/txn\.Begin)$`)
	// awaitsCommit matches the functions that look for a transaction in the context, and run no statement.
	awaitsCommit = regexp.MustCompile(`^` + weftModule + `(\.After(Commit|Rollback)|/async\.(Go|After))$|^\(\*` + weftModule + `/job\.(Func\[T\]\)\.Enqueue|Client\)\.Cancel)$`)
)

// libraryTransactions is the code that runs in a transaction which a library has begun. The context
// does not show such a transaction, so weft learns of it only from the statements on its handle.
type libraryTransactions struct {
	*region
	helpers map[string]bool // the user's functions that call an argument in one
	seen    map[ast.Node]bool
}

func (g *callGraph) libraryTransactions() *libraryTransactions {
	l := &libraryTransactions{region: g.region("async", "job", "tx"), helpers: map[string]bool{}, seen: map[ast.Node]bool{}}
	for known := -1; known < len(l.helpers); {
		known = len(l.helpers)
		for name, f := range g.functions {
			l.scan(name, f)
		}
	}
	return l
}

func (l *libraryTransactions) scan(name string, f function) {
	code := l.whileOpen(f.info, f.Body)
	for n := range ast.Preorder(f.Body) {
		fn := calleeOf(f.info, n)
		switch literal, isLiteral := n.(*ast.FuncLit); {
		case isLiteral:
			code = append(code, l.whileOpen(f.info, literal.Body)...)
		case fn == nil:
		case announces.MatchString(fn.Origin().FullName()):
			return
		case runsInTransaction.MatchString(fn.FullName()) || slices.ContainsFunc(l.callees(fn), func(name string) bool { return l.helpers[name] }):
			for _, arg := range n.(*ast.CallExpr).Args {
				if isFunc(f.info.TypeOf(arg)) {
					code = append(code, valueOf(f, arg))
				}
			}
		}
	}
	for _, part := range code {
		if l.seen[part] {
			continue
		}
		l.seen[part] = true
		l.add(f.info, part)
		for n := range ast.Preorder(part) {
			id, _ := n.(*ast.Ident)
			switch used := f.info.Uses[id].(type) {
			case *types.Func:
				if id.End() == part.End() { // the argument is its name
					l.addCallees(used)
				}
			case *types.Var:
				if isFunc(used.Type()) && f.Type.Pos() <= used.Pos() && used.Pos() < f.Type.End() {
					l.helpers[name] = true
				}
			}
		}
	}
}

// report reports the work that would wait for the transaction, if it could see it.
func (l *libraryTransactions) report(pass *analysis.Pass) {
	for call := range userNodes[*ast.CallExpr](pass) {
		fn := calleeOf(pass.TypesInfo, call)
		if fn != nil && (awaitsCommit.MatchString(fn.Origin().FullName()) ||
			slices.ContainsFunc(l.callees(fn), func(name string) bool { return l.advised[name].has("async", "job", "job.cancel") })) {
			pass.ReportRangef(call, "%s is called in a library's own transaction, which is not in the context, so it would not wait for the commit; "+
				"begin that transaction with //weft:tx or tx.Do, or call this after it", types.ExprString(call.Fun))
		}
	}
}

// valueOf returns what a local variable was last given before the expression names it, or else the expression.
func valueOf(f function, e ast.Expr) ast.Expr {
	id, _ := e.(*ast.Ident)
	for n := range ast.Preorder(f.Body) {
		if names, values := assignment(n); id != nil && n.End() <= id.Pos() && len(names) == len(values) {
			for i, name := range names {
				if name, ok := name.(*ast.Ident); ok && f.info.ObjectOf(name) == f.info.Uses[id] {
					e = values[i]
				}
			}
		}
	}
	return e
}

func isFunc(t types.Type) bool {
	_, ok := t.Underlying().(*types.Signature)
	return ok
}

func isTransaction(t types.Type) bool {
	if t == nil { // of a blank
		return false
	}
	_, hasCommit := lookUp(t, nil, "Commit")
	_, hasRollback := lookUp(t, nil, "Rollback")
	return hasCommit && hasRollback
}
