package directive

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	goscanner "go/scanner"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// Scan reads the Go files of dir. The overlay, keyed by absolute path, replaces
// or adds files. Faults in the source come back together as [Errors], beside a
// Package that holds whatever was sound; with any other error the Package is nil.
func Scan(fset *token.FileSet, dir string, overlay map[string][]byte) (*Package, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	sources, err := readSources(dir, overlay)
	if err != nil {
		return nil, err
	}
	return scanSources(fset, dir, sources)
}

// readSources returns the content of dir's Go files, by base name.
func readSources(dir string, overlay map[string][]byte) (map[string][]byte, error) {
	sources := make(map[string][]byte)
	for path, src := range overlay {
		if name := filepath.Base(path); filepath.Dir(path) == dir && isGoFile(name) {
			sources[name] = src
		}
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name := entry.Name()
		if _, overlaid := sources[name]; overlaid || entry.IsDir() || !isGoFile(name) {
			continue
		}
		if target, err := os.Stat(filepath.Join(dir, name)); err == nil && target.IsDir() { // behind a link
			continue
		}
		if sources[name], err = os.ReadFile(filepath.Join(dir, name)); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

func isGoFile(name string) bool {
	return strings.HasSuffix(name, ".go") && name[0] != '.' && name[0] != '_'
}

// A scanner holds the state of one Scan.
type scanner struct {
	fset *token.FileSet
	pkg  *Package
	errs Errors
	docs map[*ast.CommentGroup]doc // of the methods and types that have directives
}

func scanSources(fset *token.FileSet, dir string, sources map[string][]byte) (*Package, error) {
	s := &scanner{fset: fset, pkg: &Package{Dir: dir}, docs: make(map[*ast.CommentGroup]doc)}
	var files []*File
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		path, src := filepath.Join(dir, name), sources[name]
		switch {
		case IsOutput(name, src):
			s.pkg.Outputs = append(s.pkg.Outputs, Output{Path: path, Src: src})
		case strings.HasSuffix(name, "_test.go"):
			s.pkg.Tests = append(s.pkg.Tests, src)
			s.checkTestFile(path, src)
		default:
			f, err := s.parseFile(path, src)
			if err != nil {
				s.errs = append(s.errs, err)
			} else if f != nil {
				files = append(files, f)
			}
		}
	}
	if slices.ContainsFunc(s.errs, func(e *Error) bool { return e.Kind == Syntax }) {
		return s.pkg, s.errs.Err() // half a package would give misleading errors
	}

	s.pkg.Name = packageName(files)
	for _, f := range files {
		if name := f.AST.Name.Name; name != s.pkg.Name {
			s.refuseDirectives(f.AST, "is in package "+name+", but this directory holds package "+s.pkg.Name, "give the file a directory of its own")
			continue
		}
		s.pkg.Files = append(s.pkg.Files, f)
		s.readComments(f)
	}
	s.collectTypes()
	s.pkg.Hash = hashPackage(s.pkg)
	return s.pkg, s.errs.Err()
}

// parseFile returns no file and no error if the file is never built.
func (s *scanner) parseFile(path string, src []byte) (*File, *Error) {
	syntax, parseErr := parser.ParseFile(s.fset, path, src, parser.ParseComments|parser.SkipObjectResolution)
	f := &File{Path: path, Src: src, AST: syntax}
	for _, line := range buildLines(syntax) {
		x, err := constraint.Parse(line.Text)
		if err != nil {
			return nil, &Error{Pos: s.position(line.Pos()), Msg: err.Error(), Fix: "correct the //go:build line", Kind: Syntax}
		}
		f.Constraint = And(f.Constraint, x)
	}
	if f.Constraint != nil && ignored(f.Constraint) || syntax.Name.Name == "documentation" { // the go command skips that package
		return nil, nil
	}
	if list, ok := errors.AsType[goscanner.ErrorList](parseErr); ok {
		pos := s.position(syntax.FileStart + token.Pos(list[0].Pos.Offset))
		return nil, &Error{Pos: pos, Msg: list[0].Msg, Fix: syntaxFix(src), Kind: Syntax}
	}
	f.Constraint = And(f.Constraint, impliedConstraint(filepath.Base(path), syntax))
	return f, nil
}

// syntaxFix names the cause where the parser's message is about a symptom.
func syntaxFix(src []byte) string {
	switch {
	case !utf8.Valid(src) || bytes.IndexByte(src, 0) >= 0:
		return "save the file as UTF-8, without NUL bytes"
	case bytes.Count(src, []byte("\r")) > bytes.Count(src, []byte("\n")):
		return "save the file with LF or CRLF line ends, as Go takes CR alone for a space"
	}
	return "correct the Go syntax"
}

func (s *scanner) checkTestFile(path string, src []byte) {
	if !bytes.Contains(src, []byte(prefix)) {
		return
	}
	// A test's syntax errors are no reason not to generate.
	if f, _ := s.parseFile(path, src); f != nil {
		s.refuseDirectives(f.AST, "is in a test file, for which weft generates nothing", "move the type and its methods to a file that does not end in _test.go")
	}
}

// packageName prefers a file that is always built: one behind a tag, such as
// a tools.go, may belong to another package.
func packageName(files []*File) string {
	if len(files) == 0 {
		return ""
	}
	i := slices.IndexFunc(files, func(f *File) bool { return f.Constraint == nil })
	return files[max(i, 0)].AST.Name.Name
}

// position ignores //line comments, so that it names the file to edit.
func (s *scanner) position(pos token.Pos) token.Position { return s.fset.PositionFor(pos, false) }

func (s *scanner) report(pos token.Pos, msg, fix string) { s.reportKind(Invalid, pos, msg, fix) }

func (s *scanner) reportKind(kind Kind, pos token.Pos, msg, fix string) {
	s.errs = append(s.errs, &Error{Pos: s.position(pos), Msg: msg, Fix: fix, Kind: kind})
}

// where names a position within the package.
func (s *scanner) where(pos token.Pos) string {
	p := s.position(pos)
	return fmt.Sprintf("%s:%d", filepath.Base(p.Filename), p.Line)
}
