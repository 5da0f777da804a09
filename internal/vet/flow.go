package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"

	"golang.org/x/tools/go/cfg"
)

var (
	// begins matches the names of methods that return a transaction. Tx is ent's.
	begins = regexp.MustCompile(`^((Must)?Begin\w*|Tx)$`)
	ends   = regexp.MustCompile(`^(Commit|Rollback)$`)
)

// whileOpen returns the code of a body that can run between the beginning of a transaction and its end.
func (g *callGraph) whileOpen(info *types.Info, body *ast.BlockStmt) (code []ast.Node) {
	seen := map[*cfg.Block]bool{}
	var follow func(b *cfg.Block, nodes []ast.Node)
	follow = func(b *cfg.Block, nodes []ast.Node) {
		for _, n := range nodes {
			if _, deferred := n.(*ast.DeferStmt); deferred {
				continue
			} else if g.calls(info, n, ends, takesTransaction) {
				return
			}
			code = append(code, n)
		}
		for i, next := range b.Succs {
			failed := i == 0 && len(nodes) == 1 && len(nodes) < len(b.Nodes) && isErrorCheck(info, nodes[0]) // of the beginning itself
			if !seen[next] && !failed {
				seen[next] = true
				follow(next, next.Nodes)
			}
		}
	}
	for _, b := range cfg.New(body, func(*ast.CallExpr) bool { return true }).Blocks {
		for i, n := range b.Nodes {
			if names, values := assignment(n); len(values) == 1 && isTransaction(info.TypeOf(names[0])) && g.calls(info, values[0], begins, isUnconditional) {
				follow(b, b.Nodes[i+1:])
			}
		}
	}
	return code
}

// calls reports whether the code calls a function with such a name, itself or through one helper that fits.
func (g *callGraph) calls(info *types.Info, code ast.Node, name *regexp.Regexp, fits func(function) bool) bool {
	for n := range ast.Preorder(code) {
		fn := calleeOf(info, n)
		if fn != nil && name.MatchString(fn.Name()) || fits != nil && slices.ContainsFunc(g.callees(fn), func(callee string) bool {
			helper, ok := g.functions[callee]
			return ok && fits(helper) && g.calls(helper.info, helper.Body, name, nil)
		}) {
			return true
		}
	}
	return false
}

func takesTransaction(f function) bool {
	return slices.ContainsFunc(slices.Collect(f.params().Variables()), func(v *types.Var) bool { return isTransaction(v.Type()) })
}

// isUnconditional keeps a function that may return a transaction, or else a pool, from being taken for one that begins it.
func isUnconditional(f function) bool {
	return !slices.ContainsFunc(f.Body.List, func(s ast.Stmt) bool { _, chooses := s.(*ast.IfStmt); return chooses })
}

func isErrorCheck(info *types.Info, n ast.Node) bool {
	check, ok := n.(*ast.BinaryExpr)
	return ok && check.Op == token.NEQ && types.Identical(info.TypeOf(check.X), types.Universe.Lookup("error").Type())
}

// assignment returns both sides of an assignment or a declaration, and nothing for any other node.
func assignment(n ast.Node) (names, values []ast.Expr) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		return n.Lhs, n.Rhs
	case *ast.ValueSpec:
		for _, name := range n.Names {
			names = append(names, name)
		}
		return names, n.Values
	}
	return nil, nil
}
