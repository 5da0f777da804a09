package directive

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"maps"
	"slices"
	"strings"
)

// hashVersion leads every hash. Raise it when the same source hashes differently,
// which fails every user's generated test until they generate again.
const hashVersion = "1"

// Comparable reports whether two hashes were made in the same way.
func Comparable(a, b string) bool {
	version := func(hash string) string { v, _, _ := strings.Cut(hash, "-"); return v }
	return version(a) == version(b)
}

// hashPackage digests the syntax that the generated code is made from. It works
// on trees, not text, so that layout and comments play no part.
func hashPackage(pkg *Package) string {
	sum := sha256.New()
	h := &hasher{w: sum, uses: make(map[*File]map[string]bool)}
	h.write("package", pkg.Name)
	for _, t := range pkg.Types {
		h.enter(t.File)
		h.write("type", t.Name)
		if t.Spec.TypeParams != nil {
			h.tree(t.Spec.TypeParams)
		}
		if t.IsInterface() {
			h.decorated(t)
			continue
		}
		h.tree(t.Field.Type)
		h.directives(t.Directives, FromType)
		for _, field := range t.Spec.Type.(*ast.StructType).Fields.List {
			if field.Names == nil && len(t.Directives) > 0 { // it may promote methods that they match
				h.tree(field.Type)
			}
		}
		for _, b := range t.Bodies {
			h.enter(b.File)
			h.write("body", b.Name)
			h.tree(b.Decl.Recv)
			h.tree(b.Decl.Type)
			h.directives(b.Directives, FromMethod)
		}
	}
	for _, f := range pkg.Files {
		if uses, ok := h.uses[f]; ok {
			h.write("imports")
			h.write(usedImports(f.AST, uses)...)
		}
	}
	return hashVersion + "-" + hex.EncodeToString(sum.Sum(nil)[:16])
}

// decorated leaves out the methods that only pass through.
func (h *hasher) decorated(t *Type) {
	h.directives(t.Directives, FromType)
	for _, field := range t.Spec.Type.(*ast.InterfaceType).Methods.List {
		if len(t.Directives) > 0 { // which makes the decorator count the methods
			h.write(fmt.Sprint(field.Names))
			h.tree(field.Type)
		}
	}
	for _, b := range t.Bodies {
		h.write("method", b.Name)
		h.tree(b.Decl.Type)
		h.directives(b.Directives, FromMethod)
	}
}

type hasher struct {
	w    io.Writer
	file *File
	// uses holds, for each file, the names that may stand for an import: true
	// for those in a signature, which certainly do.
	uses map[*File]map[string]bool
}

func (h *hasher) write(words ...string) {
	for _, word := range words {
		_, _ = fmt.Fprintf(h.w, "%d:%s", len(word), word) // a hash never fails to write
	}
}

func (h *hasher) enter(f *File) {
	h.file = f
	if h.uses[f] == nil {
		h.uses[f] = make(map[string]bool)
	}
	if f.Constraint != nil {
		h.write("build", f.Constraint.String())
	}
}

func (h *hasher) use(name string, certain bool) {
	h.uses[h.file][name] = h.uses[h.file][name] || certain
}

func (h *hasher) tree(root ast.Node) {
	for _, name := range qualifiers(root) {
		h.use(name, true)
	}
	ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
		var detail string
		switch n := n.(type) {
		case *ast.CommentGroup:
			return false
		case *ast.ParenExpr:
			return true
		case *ast.Ident:
			detail = n.Name
		case *ast.BasicLit:
			if detail = n.Value; n.Kind != token.STRING && n.Kind != token.CHAR {
				detail = strings.ToLower(detail) // gofmt turns 0X1 into 0x1
			}
		case *ast.ChanType:
			detail = fmt.Sprint(n.Dir)
		case *ast.UnaryExpr:
			detail = n.Op.String()
		case *ast.BinaryExpr:
			detail = n.Op.String()
		}
		depth := 0
		for _, parent := range stack {
			if _, paren := parent.(*ast.ParenExpr); !paren {
				depth++
			}
		}
		h.write(fmt.Sprintf("%d %T", depth, n), detail)
		return true
	})
}

// directives hashes those of one origin, so each once and within its own file.
func (h *hasher) directives(directives []*Directive, origin Origin) {
	for _, d := range directives {
		if d.Origin != origin {
			continue
		}
		h.write("directive", d.String())
		if d.on != "" {
			h.write("on", string(d.on))
		}
		h.use(d.Pkg, false)
		for _, arg := range d.Args {
			for _, part := range arg.Parts {
				if !part.Expr {
					continue
				}
				expr, _ := parser.ParseExpr(part.Text) // checked when it was read
				for _, name := range qualifiers(expr) {
					h.use(name, false)
				}
			}
		}
	}
}

// qualifiers returns the x of every x.y.
func qualifiers(root ast.Node) []string {
	var names []string
	for n := range ast.Preorder(root) {
		if sel, ok := n.(*ast.SelectorExpr); ok {
			if id, ok := sel.X.(*ast.Ident); ok {
				names = append(names, id.Name)
			}
		}
	}
	return names
}

// usedImports returns, sorted, the file's imports that the names stand for.
func usedImports(f *ast.File, uses map[string]bool) []string {
	var used []string
	unresolved := maps.Clone(uses)
	for _, spec := range f.Imports {
		name := importName(spec)
		if _, ok := uses[name]; ok || name == "." {
			used = append(used, name+" "+ImportPath(spec))
			delete(unresolved, name)
		}
	}
	if slices.Contains(slices.Collect(maps.Values(unresolved)), true) {
		// A signature uses a package that is not named after its path: one of
		// those whose assumed name the file never mentions.
		mentioned := qualifiers(f)
		for _, spec := range f.Imports {
			if spec.Name == nil && !slices.Contains(mentioned, importName(spec)) {
				used = append(used, ImportPath(spec))
			}
		}
	}
	slices.Sort(used)
	return slices.Compact(used)
}
