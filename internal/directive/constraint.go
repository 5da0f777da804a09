package directive

import (
	"go/ast"
	"go/build/constraint"
	"slices"
	"strings"
)

// The values that the go command recognises in file names.
var (
	knownOS   = strings.Fields("aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris wasip1 windows zos")
	unixOS    = strings.Fields("aix android darwin dragonfly freebsd hurd illumos ios linux netbsd openbsd solaris")
	knownArch = strings.Fields("386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 mips64le mips64p32 mips64p32le ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm")
	// alsoOS maps a GOOS to the other one whose files it builds too.
	alsoOS = map[string]string{"android": "linux", "illumos": "solaris", "ios": "darwin"}
)

// maxFreeTags bounds the search in Compatible.
const maxFreeTags = 10

// And returns the conjunction of two constraints, either of which may be nil.
func And(a, b constraint.Expr) constraint.Expr {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return &constraint.AndExpr{X: a, Y: b}
}

// Compatible reports whether one build can satisfy both constraints, either of
// which may be nil. Past ten custom tags it assumes that one can.
func Compatible(a, b constraint.Expr) bool {
	if a == nil || b == nil {
		return true
	}
	both := And(a, b)
	systems, archs, free := []string{""}, []string{""}, []string(nil)
	both.Eval(func(tag string) bool { // Eval visits every tag
		switch {
		case tag == "unix" || slices.Contains(knownOS, tag):
			systems = knownOS
		case slices.Contains(knownArch, tag):
			archs = append(archs, tag)
		case !slices.Contains(free, tag):
			free = append(free, tag)
		}
		return false
	})
	if len(free) > maxFreeTags {
		return true
	}
	for _, goos := range systems {
		for _, goarch := range archs {
			for set := range 1 << len(free) {
				if both.Eval(func(tag string) bool {
					if i := slices.Index(free, tag); i >= 0 {
						return set&(1<<i) != 0
					}
					return tag == goos || tag == goarch || tag == alsoOS[goos] || tag == "unix" && slices.Contains(unixOS, goos)
				}) {
					return true
				}
			}
		}
	}
	return false
}

// implies reports whether every build that satisfies a satisfies b.
func implies(a, b constraint.Expr) bool {
	return b == nil || a != nil && !Compatible(a, &constraint.NotExpr{X: b})
}

// buildLines returns the file's //go:build comment or, without one, the "// +build" comments
// that count for the go command: those before the last blank line above the package clause.
func buildLines(f *ast.File) (lines []*ast.Comment) {
	for _, group := range f.Comments {
		for _, c := range group.List {
			switch {
			case f.Package.IsValid() && c.Pos() > f.Package:
				return lines
			case constraint.IsGoBuild(c.Text):
				return []*ast.Comment{c}
			case group != f.Doc && constraint.IsPlusBuild(c.Text) && !afterBlockComment(f, c):
				lines = append(lines, c)
			}
		}
	}
	return lines
}

func afterBlockComment(f *ast.File, c *ast.Comment) bool {
	return slices.ContainsFunc(f.Comments, func(group *ast.CommentGroup) bool {
		return slices.ContainsFunc(group.List, func(other *ast.Comment) bool { return other.Pos() < c.Pos() && strings.HasPrefix(other.Text, "/*") })
	})
}

// ignored reports whether the constraint needs the tag "ignore".
func ignored(x constraint.Expr) bool {
	return strings.Contains(x.String(), "ignore") && implies(x, &constraint.TagExpr{Tag: "ignore"})
}

// impliedConstraint returns what the file's name and import "C" require.
func impliedConstraint(name string, f *ast.File) constraint.Expr {
	var x constraint.Expr
	stem, _, _ := strings.Cut(name, ".")
	words := strings.Split(strings.TrimSuffix(stem, "_test"), "_")[1:]
	for _, known := range [][]string{knownArch, knownOS} {
		if last := len(words) - 1; last >= 0 && slices.Contains(known, words[last]) {
			x = And(&constraint.TagExpr{Tag: words[last]}, x)
			words = words[:last]
		}
	}
	if slices.ContainsFunc(f.Imports, func(s *ast.ImportSpec) bool { return ImportPath(s) == "C" }) {
		x = And(x, &constraint.TagExpr{Tag: "cgo"})
	}
	return x
}
