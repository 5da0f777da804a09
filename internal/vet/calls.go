package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/weft/weft/internal/directive"
)

// outsideTransaction matches the functions whose arguments run outside their caller's transaction.
var outsideTransaction = regexp.MustCompile(`^` + weftModule + `(\.After(Commit|Rollback)|/async\.\w+)$`)

// A callGraph knows what the user's functions call. All names are full names.
type callGraph struct {
	functions map[string]function
	methods   map[string][]string // by their own short names
	advised   advisedMethods
}

func newCallGraph(functions map[string]function, advised advisedMethods) *callGraph {
	g := &callGraph{functions: functions, methods: map[string][]string{}, advised: advised}
	for name, f := range functions {
		if f.Recv != nil {
			g.methods[f.Name.Name] = append(g.methods[f.Name.Name], name)
		}
	}
	return g
}

// callees returns what may run for fn, which may be nil. A method of an interface counts for each
// method of that name, and a generated method for its body too.
func (g *callGraph) callees(fn *types.Func) []string {
	if fn == nil {
		return nil
	}
	names := []string{fn.Origin().FullName()}
	if recv := fn.Signature().Recv(); recv != nil && types.IsInterface(recv.Type()) {
		names = slices.DeleteFunc(slices.Clone(g.methods[fn.Name()]), func(name string) bool {
			return g.functions[name].Type.Params.NumFields() != fn.Signature().Params().Len()
		})
	}
	for i, name := range names {
		if body := bodyName(name, fn); g.advised[body].directives != nil {
			names[i] = body
		}
	}
	return names
}

// bodyName returns the full name of a method's body: (*p.T).doGet for (*p.T).Get.
func bodyName(fullName string, fn *types.Func) string {
	return strings.TrimSuffix(fullName, fn.Name()) + directive.BodyPrefix + fn.Name()
}

// calleeOf returns the function that n calls, or nil.
func calleeOf(info *types.Info, n ast.Node) (fn *types.Func) {
	if call, ok := n.(*ast.CallExpr); ok {
		fn, _ = typeutil.Callee(info, call).(*types.Func)
	}
	return fn
}

// A region is some code, with all that it calls and waits for.
type region struct {
	*callGraph
	stopAt  []string // bodies with these directives are not part of it
	inside  nodeSet
	outside nodeSet
	reached map[string]bool
}

func (g *callGraph) region(stopAt ...string) *region {
	return &region{callGraph: g, stopAt: stopAt, reached: map[string]bool{}}
}

func (r *region) addFunction(name string) {
	if f, ok := r.functions[name]; ok && !r.reached[name] {
		r.reached[name] = true
		r.add(f.info, f.Body)
	}
}

func (r *region) add(info *types.Info, code ast.Node) {
	r.inside = append(r.inside, code)
	ast.Inspect(code, func(n ast.Node) bool {
		fn := calleeOf(info, n)
		if _, isGo := n.(*ast.GoStmt); isGo {
			r.outside = append(r.outside, n)
			return false
		}
		if fn != nil && outsideTransaction.MatchString(fn.Origin().FullName()) {
			for _, arg := range n.(*ast.CallExpr).Args {
				r.outside = append(r.outside, arg)
			}
			return false
		}
		r.addCallees(fn)
		return true
	})
}

func (r *region) addCallees(fn *types.Func) {
	for _, name := range r.callees(fn) {
		if !r.advised[name].has(r.stopAt...) {
			r.addFunction(name)
		}
	}
}

func (r *region) has(pos token.Pos) bool { return r.inside.has(pos) && !r.outside.has(pos) }

// A function is a declaration with the types of its package.
type function struct {
	*ast.FuncDecl
	info *types.Info
}

// declaredFunctions returns those of pkgs by their full names, apart from weft's own: what
// those do, weft follows at run time.
func declaredFunctions(pkgs []*packages.Package) map[string]function {
	functions := make(map[string]function)
	for _, pkg := range pkgs {
		for _, f := range pkg.Syntax {
			for _, decl := range f.Decls {
				if decl, ok := decl.(*ast.FuncDecl); ok && decl.Body != nil && !isWeft(pkg) {
					functions[pkg.TypesInfo.Defs[decl.Name].(*types.Func).FullName()] = function{decl, pkg.TypesInfo}
				}
			}
		}
	}
	return functions
}

func isWeft(pkg *packages.Package) bool { return pkg.Module != nil && pkg.Module.Path == weftModule }

func (f function) params() *types.Tuple {
	return f.info.Defs[f.Name].(*types.Func).Signature().Params()
}
