package vet

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"

	"golang.org/x/tools/go/analysis"
)

// withoutContext matches the methods that run SQL in a transaction, and take no context.
var withoutContext = regexp.MustCompile(`^\(\*(database/sql|github\.com/jmoiron/sqlx)\.Tx\)\.((Must|Named)?Exec|(Named)?Query(Row)?x?|Get|Select)$`)

// followsStatements are the directives that must see a method's statements, to learn what becomes of them.
var followsStatements = []string{"cache", "cache.batch", "cache.put", "cache.evict", "audit", "dedupe", "lock"}

// foreignHandles finds the transactions that an advised method gets from its caller, as an argument or
// in the context. A statement on one is the method's only if it has the method's context.
type foreignHandles struct {
	*region
	vars    map[types.Object]bool // true if it holds one, and false if it is given a context
	results map[string]bool       // functions that return one
}

func (g *callGraph) foreignHandles() *foreignHandles {
	h := &foreignHandles{region: g.region(), vars: map[types.Object]bool{}, results: map[string]bool{}}
	for name, m := range g.advised {
		if f, ok := g.functions[name]; ok && m.has(followsStatements...) {
			h.addFunction(name)
			for param := range f.params().Variables() {
				h.mark(param)
			}
		}
	}
	for known := -1; known < len(h.vars)+len(h.results); {
		known = len(h.vars) + len(h.results)
		for name := range h.reached {
			h.trace(name, g.functions[name])
		}
	}
	return h
}

func (h *foreignHandles) mark(v types.Object) {
	if _, known := h.vars[v]; !known && v != nil && isTransaction(v.Type()) {
		h.vars[v] = true
	}
}

func (h *foreignHandles) trace(name string, f function) {
	for n := range ast.Preorder(f.Body) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for i, value := range n.Rhs {
				id, _ := n.Lhs[i].(*ast.Ident)
				if fn := calleeOf(f.info, value); fn != nil && fn.Name() == "WithContext" && f.info.Uses[id] != nil && h.is(f.info, receiverOf(value)) {
					h.vars[f.info.Uses[id]] = false
				} else if h.is(f.info, value) {
					h.mark(f.info.ObjectOf(id))
				}
			}
		case *ast.CompositeLit:
			fields, _ := f.info.TypeOf(n).Underlying().(*types.Struct)
			for i, value := range n.Elts {
				if pair, keyed := value.(*ast.KeyValueExpr); keyed && fields != nil && h.is(f.info, pair.Value) {
					h.mark(f.info.Uses[pair.Key.(*ast.Ident)])
				} else if fields != nil && h.is(f.info, value) {
					h.mark(fields.Field(i))
				}
			}
		case *ast.ReturnStmt:
			if len(n.Results) > 0 && h.is(f.info, n.Results[0]) {
				h.results[name] = true
			}
		case *ast.CallExpr:
			for _, callee := range h.callees(calleeOf(f.info, n)) {
				for i, arg := range n.Args {
					if to, ok := h.functions[callee]; ok && i < to.params().Len() && h.is(f.info, arg) {
						h.mark(to.params().At(i))
					}
				}
			}
		}
	}
}

// is reports whether the value, which may be nil, is a foreign handle.
func (h *foreignHandles) is(info *types.Info, value ast.Expr) bool {
	switch value := ast.Unparen(value).(type) {
	case *ast.Ident:
		return h.vars[info.Uses[value]]
	case *ast.SelectorExpr:
		return h.vars[info.Uses[value.Sel]]
	case *ast.TypeAssertExpr:
		fn := calleeOf(info, value.X)
		return fn != nil && fn.FullName() == "(context.Context).Value"
	}
	return slices.ContainsFunc(h.callees(calleeOf(info, value)), func(name string) bool { return h.results[name] })
}

// receiverOf returns x for the call x.M(…), and nil for any other.
func receiverOf(call ast.Expr) ast.Expr {
	if method, ok := call.(*ast.CallExpr).Fun.(*ast.SelectorExpr); ok {
		return method.X
	}
	return nil
}

func (h *foreignHandles) report(pass *analysis.Pass) {
	for call, stack := range userNodes[*ast.CallExpr](pass) {
		fn := calleeOf(pass.TypesInfo, call)
		if fn == nil || !h.is(pass.TypesInfo, receiverOf(call)) {
			continue
		}
		fix := "use the method that takes one"
		if gormMethod(pass, call) != nil && needsContext(pass, call, stack) {
			fix = "begin it with WithContext(ctx)"
		} else if !withoutContext.MatchString(fn.FullName()) {
			continue
		}
		pass.ReportRangef(call, "%s runs in its caller's transaction without the method's context, so the method's advice would not wait for the commit; %s",
			types.ExprString(call.Fun), fix)
	}
}
