package gen

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/weft/weft/internal/directive"
)

// An expr is a type-checked {expression}.
type expr struct {
	directive.Part
	types.TypeAndValue
	node ast.Expr
	info types.Info
}

// An env says how generated code reaches the parts of a call. A part that is
// out of reach is "".
type env struct{ ctx, args, result, err string }

// The names that expressions may use without the method declaring them.
const (
	ctxName    = "ctx"
	resultName = "result"
	errName    = "err"
)

// checkExpr type-checks an expression as if it were in the method's body.
func (a *advice) checkExpr(part directive.Part, origin directive.Origin) (*expr, error) {
	m, v := a.method, a.method.part.file.view
	e := &expr{Part: part, info: types.Info{
		Types: map[ast.Expr]types.TypeAndValue{},
		Uses:  map[*ast.Ident]types.Object{},
		Defs:  map[*ast.Ident]types.Object{},
	}}
	var err error
	if e.node, err = parser.ParseExprFrom(v.g.fset, "", part.Text, parser.SkipObjectResolution); err != nil {
		return nil, err
	}
	err = types.CheckExpr(v.g.fset, v.pkg, m.exprPos(origin), e.node, &e.info)
	if typeErr, ok := errors.AsType[types.Error](err); ok {
		return nil, m.exprFault(e, typeErr)
	}
	e.TypeAndValue = e.info.Types[e.node]
	if _, several := e.Type.(*types.Tuple); err != nil || e.Type == nil || several || !e.IsValue() {
		return nil, faultf("{%s} is not a single value", e.Text).fixf("write an expression that gives one").at(e.Pos)
	}
	return e, nil
}

func (m *method) exprFault(e *expr, err types.Error) error {
	f := faultf("%s", oneLine(err.Msg)).fixf("fix the expression {%s}", e.Text).at(e.sourcePos(err.Pos))
	name, undefined := strings.CutPrefix(err.Msg, "undefined: ")
	switch {
	case !undefined || !token.IsIdentifier(name):
	case name == resultName:
		f.msg = m.bodyName() + " returns only an error, so it has no result"
	default:
		f.msg = m.bodyName() + " has no " + name
		f.fix = suggest(name, slices.DeleteFunc(m.scope.Names(), func(name string) bool {
			obj, isVar := m.scope.Lookup(name).(*types.Var)
			return !isVar || obj == m.errResult()
		}))
		if strings.Contains(e.Text, name+".") && !strings.HasSuffix(f.fix, "?") {
			f.fix += ", or if it is a package, import it in this file (a blank import will do)"
		}
	}
	return f
}

// sourcePos maps a position in the parsed expression to one in the directive.
func (e *expr) sourcePos(pos token.Pos) token.Pos {
	if !contains(e.node, pos) {
		return e.Pos
	}
	return e.Pos + pos - e.node.Pos()
}

// exprPos returns a position whose scope has all that an expression may use:
// the body's variables, ctx and result, and for a directive on the type, the
// imports of the type's file.
func (m *method) exprPos(origin directive.Origin) token.Pos {
	scope, v := m.scope, m.part.file.view
	// Insert leaves alone a name that the method has declared.
	scope.Insert(types.NewVar(token.NoPos, v.pkg, ctxName, m.ctxParam().Type()))
	if len(m.results) > 0 {
		scope.Insert(types.NewVar(token.NoPos, v.pkg, resultName, m.results[0].obj.Type()))
	}
	if m.part.decorator != nil {
		return scope.Pos() + 1
	}
	end := m.body.Decl.End()
	if origin == directive.FromMethod || m.body.File == m.part.decl.File {
		return end - 2
	}
	if scope.NumChildren() == 0 {
		inner, imports := types.NewScope(scope, end-1, end, "directive"), v.info.Scopes[m.part.decl.File.AST]
		for _, name := range imports.Names() {
			if scope.Lookup(name) == nil {
				inner.Insert(imports.Lookup(name))
			}
		}
	}
	return end - 1
}

func (m *method) ctxParam() *types.Var  { return m.fn.Signature().Params().At(0) }
func (m *method) errResult() *types.Var { return m.fn.Signature().Results().At(len(m.results)) }

// code returns the expression as generated code must write it.
func (v *value) code(e *expr, in env) (string, error) {
	f := v.advice.method.part.file
	var out strings.Builder
	var firstErr error
	done := 0
	replace := func(id *ast.Ident, text string) {
		start := int(id.Pos() - e.node.Pos())
		out.WriteString(e.Text[done:start] + text)
		done = start + len(id.Name)
	}
	ast.Inspect(e.node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			if id, ok := n.X.(*ast.Ident); ok {
				if name, ok := e.info.Uses[id].(*types.PkgName); ok {
					replace(id, f.use(name.Imported().Path(), name.Imported().Name()))
					return false
				}
			}
		case *ast.Ident:
			text, err := v.ident(e, n, in)
			if err != nil && firstErr == nil {
				firstErr = err.at(e.sourcePos(n.Pos()))
			}
			replace(n, text)
		}
		return true
	})
	return out.String() + e.Text[done:], firstErr
}

// ident returns what stands for an identifier of the expression.
func (v *value) ident(e *expr, id *ast.Ident, in env) (string, *fault) {
	m := v.advice.method
	obj := e.info.ObjectOf(id)
	switch {
	case id.Name == "_" || obj != nil && obj.Parent() == nil: // a field or a method
		return id.Name, nil
	case obj == nil || contains(e.node, obj.Pos()): // declared by a function literal
		return m.part.names.pickFor(id.Name, id.Name), nil
	case obj.Parent() != m.scope:
		return m.part.file.qualified(obj), nil
	case obj == m.fn.Signature().Recv():
		return m.part.target(), nil
	}
	if _, ok := obj.(*types.TypeName); ok {
		return m.part.speller().spell(obj.Type()), nil
	}
	return v.variable(obj, in)
}

// variable returns how the env reaches the context, a parameter or a result.
func (v *value) variable(obj types.Object, in env) (string, *fault) {
	m := v.advice.method
	isObj := func(x variable) bool { return x.obj == obj }
	implied := !obj.Pos().IsValid()
	isErr := obj == m.errResult() || implied && obj.Name() == errName
	var base, field string
	switch param, result := slices.IndexFunc(m.params, isObj), slices.IndexFunc(m.results, isObj); {
	case isErr && in.err != "":
		return in.err, nil
	case isErr:
		return "", faultf("%s cannot use the error %s", v.label(), obj.Name()).fixf("use the parameters or the other results")
	case obj == m.ctxParam() || implied && obj.Name() == ctxName:
		base = in.ctx
	case param >= 0:
		base, field = in.args, "."+m.params[param].field
	case len(m.results) > 1:
		base, field = in.result, "."+m.results[max(result, 0)].field
	default:
		base = in.result
	}
	if base != "" {
		return base + field, nil
	}
	if in == (env{}) {
		return "", faultf("%s is the same for every call, so it cannot use %s", v.label(), obj.Name()).
			fixf("use only the receiver and package-level names")
	}
	var reach []string
	for _, part := range [][2]string{{in.ctx, ctxName}, {in.args, "the parameters"}, {in.result, "the result"}} {
		if part[0] != "" {
			reach = append(reach, part[1])
		}
	}
	return "", faultf("%s is evaluated where %s is not known", v.label(), obj.Name()).
		fixf("use only %s, the receiver and package-level names", commas(reach))
}
