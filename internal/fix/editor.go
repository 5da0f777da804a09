package fix

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"os"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/weft/weft/internal/directive"
)

// An editor collects insertions into files, and a description of them.
type editor struct {
	inserts map[string][]udiff.Edit // by path; the text has \n for line ends
	log     []Edit
	// The files without and with the insertions, once result has run.
	before, after map[string][]byte
}

func newEditor() *editor {
	return &editor{inserts: make(map[string][]udiff.Edit), before: make(map[string][]byte), after: make(map[string][]byte)}
}

func (e *editor) insert(path string, offset int, text string) {
	e.inserts[path] = append(e.inserts[path], udiff.Edit{Start: offset, End: offset, New: text})
}

func (e *editor) note(path, what string) { e.log = append(e.log, Edit{Path: path, What: what}) }

// result returns the edited files, by path. Each keeps its line ends and its
// byte order mark, and is formatted only if it was before.
func (e *editor) result() (map[string][]byte, error) {
	for path, edits := range e.inserts {
		src, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if f, _ := parser.ParseFile(token.NewFileSet(), path, src, parser.PackageClauseOnly|parser.ParseComments); ast.IsGenerated(f) {
			return nil, directive.Errors{{Pos: token.Position{Filename: path, Line: 1}, Msg: "this file is generated, and fix would have to edit it", Fix: directive.UseAnInterface}}
		}
		for i := range edits {
			edits[i].New = strings.ReplaceAll(edits[i].New, "\n", lineEnd(src))
		}
		edited, err := udiff.ApplyBytes(src, edits)
		if err != nil {
			return nil, fmt.Errorf("editing %s: %w", path, err)
		}
		if bytes.Equal(gofmt(src), src) {
			edited = gofmt(edited)
		}
		e.before[path], e.after[path] = src, edited
	}
	return e.after, nil
}

// originalLine returns the line that a position in an edited file came from.
func (e *editor) originalLine(pos token.Position) int {
	before, after := string(e.before[pos.Filename]), string(e.after[pos.Filename])
	line := pos.Line
	for _, edit := range udiff.Lines(after, before) {
		if strings.Count(after[:edit.End], "\n") < pos.Line {
			line += strings.Count(edit.New, "\n") - strings.Count(after[edit.Start:edit.End], "\n")
		}
	}
	return line
}

func lineEnd(src []byte) string {
	if line, _, _ := bytes.Cut(src, []byte("\n")); bytes.HasSuffix(line, []byte("\r")) {
		return "\r\n"
	}
	return "\n"
}

// gofmt formats the source, but keeps its line ends and byte order mark.
func gofmt(src []byte) []byte {
	code := bytes.TrimPrefix(src, []byte("\ufeff"))
	formatted, err := format.Source(code)
	if err != nil {
		return src // the trial of the edits reports it, with a position
	}
	bom := bytes.Clone(src[:len(src)-len(code)])
	return append(bom, bytes.ReplaceAll(formatted, []byte("\n"), []byte(lineEnd(src)))...)
}
