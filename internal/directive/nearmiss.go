package directive

import (
	"go/ast"
	"go/token"
	"regexp"
	"strings"
)

// appended matches the text before a directive that ends its line, and its name. Without
// the slashes it must have an argument.
var appended = regexp.MustCompile("^([^`]*[^`/\\s])\\s*(?://weft:([a-z][\\w.]*\\w)(?:\\s+(?:\\w+=|//).*)?|\\bweft:([a-z][\\w.]*\\w)\\s+\\w+=.*)$")

// reportNearMisses reports the comments that were meant as directives and that
// would otherwise do nothing. It is stricter with a group that is attached to a
// method or a type.
func (s *scanner) reportNearMisses(group *ast.CommentGroup, attached bool) {
	var previous string // the last line of prose
	check := func(pos token.Pos, line string, inBlock bool) {
		text := strings.TrimSpace(line)
		if text == "" {
			return
		}
		indented := strings.HasPrefix(line, "\t") || strings.HasPrefix(line, "  ")
		if indented && (!attached || strings.HasSuffix(previous, ":") || strings.HasSuffix(previous, "：")) {
			return // a code sample
		}
		if inBlock {
			text = strings.TrimLeft(text, "*/ \t")
		}
		name, meant := meantDirective(text, previous, attached)
		switch previous = text; {
		case meant && inBlock:
			s.report(pos, "a directive in a block comment has no effect", "write "+prefix+name+" as a line comment")
		case meant:
			s.report(pos, "this comment is almost a directive, and has no effect", "start it with exactly "+prefix+name+", or reword it if it is prose")
		case !inBlock && strings.HasPrefix(line, "weft:") && !strings.HasPrefix(line, "weft: "):
			s.report(pos, "no directive's name follows "+prefix, "write the name in lower-case ASCII, as in //weft:cache")
		case attached && strings.Contains(text, "weft:"):
			if m := appended.FindStringSubmatch(text); m != nil && !endsOpen(m[1]) { // as "e.g." and "参见" do
				s.report(pos, prefix+m[2]+m[3]+" follows other text on its line, and has no effect", "give it a line of its own, or put it in `backquotes` if it is prose")
			}
		}
	}
	for _, c := range group.List {
		if isDirective(c.Text) {
			previous = ""
			continue
		}
		if line, ok := strings.CutPrefix(c.Text, "//"); ok {
			check(c.Pos(), line, false)
			continue
		}
		// Offsets in the text are unreliable, as it has lost its carriage returns.
		file, pos := s.fset.File(c.Pos()), c.Pos()
		first := s.position(pos).Line
		for i, line := range strings.Split(c.Text[2:len(c.Text)-2], "\n") {
			if i > 0 {
				pos = file.LineStart(first + i)
			}
			check(pos, line, true)
		}
	}
}
