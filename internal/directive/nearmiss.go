package directive

import (
	"go/ast"
	"go/token"
	"regexp"
	"strings"
)

// appended matches a directive that follows a sentence, or another tool's directive, on one line.
var appended = regexp.MustCompile(`(?:[.!?。！？\p{Han}]|^\w+:\S+)\s*//weft:([a-z][\w.]*\w)(?:\s+\w+=.*)?$`)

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
		case attached && strings.Contains(text, prefix) && appended.MatchString(text) && !introducesExample(text):
			s.report(pos, prefix+appended.FindStringSubmatch(text)[1]+" follows other text on its line, and has no effect", "give it a line of its own, or put it in `backquotes` if it is prose")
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

// introducesExample reports whether the text before a directive leads up to it, as "e.g." and "参见" do.
func introducesExample(text string) bool {
	before, _, _ := strings.Cut(text, prefix)
	return endsOpen(strings.TrimSpace(before))
}
