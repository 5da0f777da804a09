package fix

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/directive"
	"github.com/weft/weft/internal/load"
)

const generateLine = "//go:generate go tool weft gen"

var generates = regexp.MustCompile(`(?m)^\x{feff}?//go:generate\s.*weft\S*\s+gen\b`)

// A typeID names a package-level type across separate loads of its package.
type typeID struct{ dir, name string }

// An adoption gathers the edits of one run.
type adoption struct {
	fset    *token.FileSet
	editor  *editor
	adopted map[typeID]bool     // types that get a body or the field
	fields  map[typeID]string   // the type of the weft field, for those that get it
	renamed map[typeID][]string // methods that become bodies
}

func newAdoption() *adoption {
	return &adoption{
		fset:    token.NewFileSet(),
		editor:  newEditor(),
		adopted: make(map[typeID]bool),
		fields:  make(map[typeID]string),
		renamed: make(map[typeID][]string),
	}
}

// adopt fixes the faults that it can, and returns the others.
func (a *adoption) adopt(pkg *directive.Package, faults directive.Errors) (others directive.Errors) {
	fixable := make(map[token.Position]bool)
	for _, fault := range faults {
		if fault.Kind == directive.NeedsBody || fault.Kind == directive.NeedsField {
			fixable[fault.Pos] = true
		} else {
			others = append(others, fault)
		}
	}
	flagged := func(name *ast.Ident) bool { return fixable[a.fset.PositionFor(name.Pos(), false)] }

	var woven []*directive.File
	for _, t := range pkg.Types {
		woven = append(woven, t.File)
	}
	for _, f := range pkg.Files {
		for n := range ast.Preorder(f.AST) {
			switch n := n.(type) {
			case *ast.TypeSpec:
				if flagged(n.Name) {
					a.addField(pkg, f, n)
					woven = append(woven, f)
				}
			case *ast.FuncDecl:
				if flagged(n.Name) {
					a.rename(pkg, f, n)
				}
			}
		}
	}
	if len(woven) > 0 && !slices.ContainsFunc(pkg.Files, func(f *directive.File) bool { return generates.Match(f.Src) }) {
		// go generate reads only the files of the current build.
		candidates := slices.Concat(woven, pkg.Files)
		i := slices.IndexFunc(candidates, func(f *directive.File) bool { return f.Constraint == nil && !ast.IsGenerated(f.AST) })
		a.addGenerateLine(candidates[max(i, 0)])
	}
	return others
}

func (a *adoption) offset(pos token.Pos) int { return a.fset.File(pos).Offset(pos) }

func (a *adoption) rename(pkg *directive.Package, f *directive.File, fn *ast.FuncDecl) {
	id, name := typeID{pkg.Dir, directive.ReceiverName(fn)}, fn.Name.Name
	a.adopted[id], a.renamed[id] = true, append(a.renamed[id], name)
	a.editor.insert(f.Path, a.offset(fn.Name.Pos()), directive.BodyPrefix)
	a.editor.note(f.Path, fmt.Sprintf("renamed %s.%s to %s", id.name, name, directive.BodyPrefix+name))
}

// addField makes weft the first field, set apart so that no other is realigned.
func (a *adoption) addField(pkg *directive.Package, f *directive.File, spec *ast.TypeSpec) {
	id := typeID{pkg.Dir, spec.Name.Name}
	if a.fields[id] == "" {
		a.adopted[id], a.fields[id] = true, a.fieldType(pkg, id.name)
	}
	field := directive.FieldName + " " + a.fields[id]
	if spec.TypeParams != nil {
		var names []string
		for _, param := range spec.TypeParams.List {
			for _, name := range param.Names {
				names = append(names, name.Name)
			}
		}
		field += "[" + strings.Join(names, ", ") + "]"
	}

	if usesWire(pkg.Dir) { // or else wire.Struct(new(T), "*") would look for its provider
		field += " `wire:\"-\"`"
	}

	fields := spec.Type.(*ast.StructType).Fields
	at, text := a.offset(fields.Opening)+1, "\n\t"+field
	if fields.NumFields() > 0 {
		text += "\n"
	}
	if end, ok := endOfLine(f.Src, at); ok {
		at = end
	} else {
		text += "\n"
		if line := a.fset.File(fields.Opening).Line; fields.NumFields() > 0 && line(fields.Opening) == line(fields.Closing) {
			a.editor.insert(f.Path, a.offset(fields.Closing), "\n")
		}
	}
	a.editor.insert(f.Path, at, text)
	a.editor.note(f.Path, fmt.Sprintf("added the field `%s` to %s", field, id.name))
}

// usesWire reports whether the directory's module requires google/wire, or a fork of it.
func usesWire(dir string) bool {
	root, _, _ := load.Locate(dir) // gen reports its error
	text, _ := os.ReadFile(filepath.Join(root, "go.mod"))
	return bytes.Contains(text, []byte("/wire v"))
}

// fieldType returns the name that another declaration of the type uses already,
// or else one that is new to the package.
func (a *adoption) fieldType(pkg *directive.Package, typeName string) string {
	if i := slices.IndexFunc(pkg.Types, func(t *directive.Type) bool { return t.Name == typeName }); i >= 0 {
		return pkg.Types[i].FieldType
	}
	taken := make(map[string]bool)
	for id, name := range a.fields {
		taken[name] = taken[name] || id.dir == pkg.Dir
	}
	for _, f := range pkg.Files {
		for n := range ast.Preorder(f.AST) {
			if id, ok := n.(*ast.Ident); ok {
				taken[id.Name] = true
			}
		}
	}
	name := directive.FieldTypeFor(typeName)
	for n := 2; taken[name]; n++ {
		name = directive.FieldTypeFor(typeName) + strconv.Itoa(n)
	}
	return name
}

func (a *adoption) addGenerateLine(f *directive.File) {
	at, text := a.offset(f.AST.Name.End()), "\n\n"+generateLine
	if end, ok := endOfLine(f.Src, at); ok {
		at = end
	} else {
		text += "\n"
	}
	a.editor.insert(f.Path, at, text)
	a.editor.note(f.Path, "added "+generateLine)
}

// endOfLine returns the offset of the line's end, and whether at most a //
// comment lies between the given offset and there.
func endOfLine(src []byte, offset int) (int, bool) {
	line, _, _ := bytes.Cut(src[offset:], []byte("\n"))
	line = bytes.TrimSuffix(line, []byte("\r"))
	rest := bytes.TrimSpace(line)
	return offset + len(line), len(rest) == 0 || bytes.HasPrefix(rest, []byte("//"))
}
