// Package directive finds the //weft: directives of one directory, the types
// they weave and the method bodies they advise.
//
// It reads syntax only, so it works on a package that does not compile yet and is
// cheap enough to run in every test.
// Whatever needs types (unknown aspects, unknown arguments, whether a directive
// may be repeated) is left to the generator.
package directive

import (
	"go/ast"
	"go/build/constraint"
	"go/token"
	"strings"
)

// FieldName is the name of the struct field that marks a type as woven.
const FieldName = "weft"

// WeaveMethod is the name of the generated method that builds a value's chains.
const WeaveMethod = "weave"

// A Package is what [Scan] found in one directory.
type Package struct {
	Dir     string   // absolute
	Name    string   // from the package clause; empty if there are no files
	Files   []*File  // the user's non-test files, by name, whatever their constraints
	Tests   [][]byte // the source of the user's test files
	Types   []*Type  // by file name, then in source order
	Outputs []Output // weft's own output as it is now, by name
	Hash    string   // changes whenever the generated code must
}

// A File is one parsed source file.
type File struct {
	Path string // absolute
	Src  []byte
	AST  *ast.File // with comments, without object resolution
	// Constraint joins the //go:build or +build lines, the _GOOS and _GOARCH suffixes of
	// the name and import "C". It is nil if the file is always built.
	Constraint constraint.Expr
}

// A Type is one declaration of a woven type: a struct with a field
// "weft someName" or "weft someName[T]", or an interface that has directives. A type that is declared once per build
// constraint has one Type for each declaration.
type Type struct {
	Name       string
	File       *File
	Spec       *ast.TypeSpec
	Field      *ast.Field   // the weft field; nil for an interface
	FieldType  string       // the name of the field's type, without type arguments
	Directives []*Directive // written on the type
	// Bodies holds the bodies that can be built together with this declaration,
	// by file name, then in source order. Two bodies share a name only if their
	// files exclude each other.
	Bodies []*Body
}

// IsInterface reports whether the type gets a decorator, and not methods of its own.
func (t *Type) IsInterface() bool { return t.Field == nil }

// A Body is a doX method of a woven struct, with a pointer receiver, or a method that an
// interface declares itself. It has a leading context.Context and a trailing error.
type Body struct {
	Name string // of the method to generate: "Get" for doGet
	File *File
	Decl *ast.FuncDecl // for an interface it is made up, without a receiver and a body
	// Directives holds the type's that match this method, then the method's own,
	// each in source order. Which replace which depends on what their names mean.
	Directives []*Directive
}

// Origin tells what a directive was written on.
type Origin int

// The origins of a directive.
const (
	FromMethod Origin = iota
	FromType
)

// String returns "method" or "type".
func (o Origin) String() string {
	if o == FromType {
		return "type"
	}
	return "method"
}

// A Directive is one //weft:pkg or //weft:pkg.fn line, with the //weft:and
// lines that continue it. The bodies of a type share the type's directives.
type Directive struct {
	Pos    token.Pos // of the leading slash
	Pkg    string    // "cache"
	Func   string    // "evict", as written; empty for //weft:cache
	Args   []Arg     // in source order, without on=
	Origin Origin

	on   selector // empty without on=
	idle []string // the patterns of on= that match no declared method
}

// Name returns "pkg" or "pkg.fn".
func (d *Directive) Name() string {
	if d.Func == "" {
		return d.Pkg
	}
	return d.Pkg + "." + d.Func
}

// Matches reports whether the directive's on= selects the method of the given
// exported name. Without on= it selects every method.
func (d *Directive) Matches(method string) bool { return d.on.matches(method) }

// IdlePatterns returns the patterns of on= that match no method of the type,
// given the names of the promoted ones, which syntax cannot tell.
func (d *Directive) IdlePatterns(promoted []string) []string { return unmatched(d.idle, promoted) }

// Arg returns the argument of the given name, in any letter case.
func (d *Directive) Arg(name string) (Arg, bool) {
	for _, a := range d.Args {
		if strings.EqualFold(a.Name, name) {
			return a, true
		}
	}
	return Arg{}, false
}

// String returns the directive on one line, without "//weft:" and without on=,
// for example `cache key="{id}" ttl=10m`.
func (d *Directive) String() string {
	var b strings.Builder
	b.WriteString(d.Name())
	for _, a := range d.Args {
		b.WriteString(" " + a.Name + "=" + a.Raw)
	}
	return b.String()
}

// An Arg is one name=value argument.
type Arg struct {
	Name     string    // as written; compare it with strings.EqualFold
	Pos      token.Pos // of the name
	Raw      string    // the value as written, with its quotes
	ValuePos token.Pos // of Raw
	Parts    []Part    // empty for ""; two literal parts are never adjacent
}

// Literal returns the value's text, and whether it is free of expressions.
func (a Arg) Literal() (string, bool) {
	switch {
	case len(a.Parts) == 0:
		return "", true
	case len(a.Parts) == 1 && !a.Parts[0].Expr:
		return a.Parts[0].Text, true
	}
	return "", false
}

// A Part is a stretch of a value: literal text, or one {expression}.
type Part struct {
	// Text has its escapes undone. For an expression it is the source between
	// the braces, trimmed; it parses as Go, on one line, and has no comments.
	Text string
	Expr bool
	Pos  token.Pos // of the first byte of Text
}
