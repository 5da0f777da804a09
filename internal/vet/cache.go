package vet

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"
)

const cachePackage = weftModule + "/cache"

var (
	// contextReader matches the full names of functions that return request data from a context.
	contextReader = regexp.MustCompile(`^\(context\.Context\)\.Value$|^` + weftModule + `\.Carried$|` +
		`^google\.golang\.org/grpc/(metadata|peer)\.\w*From(Incoming)?Context$|^github\.com/go-chi/.*\.(URLParamFromCtx|RouteContext|FromContext)$`)
	// telemetry matches the qualified names of what logs or traces, and so does not change a result.
	telemetry = regexp.MustCompile(`(^|[/(*])(log|slog|zap|zerolog|logrus|logr)\.\w|go\.opentelemetry\.io/|(Logger|Tracer|\.Span)($|\))`)
)

// cachedReads finds the context values that cached code reads.
type cachedReads struct {
	functions map[string]function // by full name, as they come from more than one load
	advised   advisedMethods
	ignored   nodeSet
}

// report reports each cached body or load function that reads a context value.
func (c cachedReads) report(pass *analysis.Pass) {
	for n := range userNodes[ast.Node](pass) {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if key, ok := cacheKey(c.advised[pass.TypesInfo.Defs[n.Name].(*types.Func).FullName()]); ok {
				c.check(pass, n.Body, key...)
			}
		case *ast.CallExpr:
			fn := typeutil.StaticCallee(pass.TypesInfo, n)
			if isMethodOf(fn, cachePackage, "Cache") && strings.HasPrefix(fn.Name(), "Get") && len(n.Args) == 3 {
				load := ast.Unparen(n.Args[2])
				if literal, ok := load.(*ast.FuncLit); ok {
					reportOuterContext(pass, literal)
				} else {
					load = &ast.CallExpr{Fun: load} // check it as if it were called here
				}
				c.check(pass, load, n.Args[1])
			}
		}
	}
}

// reportOuterContext finds reads that weft cannot follow, as they use the caller's context.
func reportOuterContext(pass *analysis.Pass, load *ast.FuncLit) {
	for n := range ast.Preorder(load.Body) {
		id, _ := n.(*ast.Ident)
		v, ok := pass.TypesInfo.Uses[id].(*types.Var)
		if ok && isContext(v.Type()) && (v.Pos() < load.Pos() || v.Pos() > load.End()) {
			pass.Reportf(id.Pos(), "the load function uses the outer context %s, so one caller's result may be served to others; use the context that it is given", id.Name)
		}
	}
}

// cacheKey returns the expressions in a method's key, and whether it is cached.
func cacheKey(m advisedMethod) (exprs []ast.Expr, cached bool) {
	d := cmp.Or(m.directives["cache"], m.directives["cache.batch"])
	if d == nil {
		return nil, false
	}
	key, _ := d.Arg("key")
	for _, part := range key.Parts {
		if expr, err := parser.ParseExpr(part.Text); part.Expr && err == nil {
			exprs = append(exprs, expr)
		}
	}
	return exprs, true
}

// check reports each call in code that leads to a read, unless the key makes that call too.
func (c cachedReads) check(pass *analysis.Pass, code ast.Node, key ...ast.Expr) {
	inKey := make(map[string]bool)
	for _, expr := range key {
		// Of session(ctx).Language, the key has that field and not the whole session.
		ast.PreorderStack(expr, nil, func(n ast.Node, stack []ast.Node) bool {
			isPart := false
			if len(stack) > 0 {
				_, isPart = stack[len(stack)-1].(*ast.SelectorExpr)
			}
			if expr, ok := n.(ast.Expr); ok && !isPart {
				inKey[types.ExprString(expr)] = true
			}
			return true
		})
	}
	known := make(map[string]string) // the read that each visited function leads to, or ""
	var search func(info *types.Info, code ast.Node, found func(call *ast.CallExpr, read string))
	search = func(info *types.Info, code ast.Node, found func(*ast.CallExpr, string)) {
		ast.Inspect(code, func(n ast.Node) bool {
			if assertion, ok := n.(*ast.TypeAssertExpr); ok {
				return !isTelemetry(info.TypeOf(assertion.Type))
			}
			if field, ok := n.(*ast.SelectorExpr); ok && inKey[types.ExprString(field)] {
				return false
			}
			call, ok := n.(*ast.CallExpr)
			if !ok {
				return true
			}
			fn, ok := typeutil.Callee(info, call).(*types.Func)
			if !ok || fn.Pkg() == nil {
				return true
			}
			name, text := fn.Origin().FullName(), types.ExprString(call)
			if inKey[text] || inKey[fn.Pkg().Name()+"."+text] || c.ignored.has(call.Pos()) || telemetry.MatchString(name) || isTelemetry(info.TypeOf(call)) {
				return false
			}
			if isGenerated(pass, fn.Pos()) {
				name = bodyName(name, fn)
			}
			if contextReader.MatchString(name) {
				at := pass.Fset.Position(call.Pos())
				found(call, fmt.Sprintf("%s:%d", filepath.Base(at.Filename), at.Line))
			} else if callee, ok := c.functions[name]; ok && passesContext(call, fn) {
				if _, visited := known[name]; !visited {
					known[name] = ""
					search(callee.info, callee.Body, func(_ *ast.CallExpr, read string) { known[name] = read })
				}
				if known[name] != "" {
					found(call, known[name])
				}
			}
			return true
		})
	}
	search(pass.TypesInfo, code, func(call *ast.CallExpr, read string) {
		pass.Reportf(call.Pos(), "%s reads a context value (at %s) that the cache cannot see, so one caller's result is served to others; "+
			"put the value in the key, or use weft.WithPartition and mark the read %s", types.ExprString(call.Fun), read, ignoreComment)
	})
}

// isTelemetry looks at the first value, if t has several.
func isTelemetry(t types.Type) bool {
	if tuple, ok := t.(*types.Tuple); ok && tuple.Len() > 0 {
		t = tuple.At(0).Type()
	}
	return t != nil && telemetry.MatchString(types.Unalias(t).String())
}

// passesContext reports whether fn takes a context, and the call does not give it an empty one.
func passesContext(call *ast.CallExpr, fn *types.Func) bool {
	return slices.ContainsFunc(slices.Collect(fn.Signature().Params().Variables()), func(v *types.Var) bool { return isContext(v.Type()) }) &&
		!slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
			text := types.ExprString(arg)
			return text == "context.Background()" || text == "context.TODO()"
		})
}
