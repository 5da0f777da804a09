package vet

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// ignoreComment does not start with "//weft:", which would make it a directive.
const ignoreComment = "//weftvet:ignore"

// A nodeSet is some parts of the source, such as those that users have exempted from findings.
type nodeSet []ast.Node

// findIgnored takes the outermost node that starts on each comment's line, or next after it.
func findIgnored(pkgs []*packages.Package) (nodes nodeSet) {
	for _, pkg := range pkgs {
		line := func(n ast.Node) int { return pkg.Fset.PositionFor(n.Pos(), false).Line }
		for _, f := range pkg.Syntax {
			for _, group := range f.Comments {
				i := slices.IndexFunc(group.List, func(c *ast.Comment) bool { return strings.HasPrefix(c.Text+" ", ignoreComment+" ") })
				if i < 0 {
					continue
				}
				for n := range ast.Preorder(f) {
					if line(n) >= line(group.List[i]) {
						nodes = append(nodes, n)
						break
					}
				}
			}
		}
	}
	return nodes
}

func (nodes nodeSet) has(pos token.Pos) bool {
	return slices.ContainsFunc(nodes, func(n ast.Node) bool { return n.Pos() <= pos && pos < n.End() })
}
