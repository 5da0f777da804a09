package directive

import (
	"errors"
	"fmt"
	"go/parser"
	goscanner "go/scanner"
	"go/token"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// foreignQuotes are those that editors and input methods put in place of ".
const foreignQuotes = "“”„‘’＂＇｀「」『』«»'"

// invisible characters come with text that is pasted from a page. In a name they
// make another one, which looks the same.
const invisible = "\u00ad\u200b\u200e\u200f\u2060"

// bare is the quote of a value that has none.
const bare = 0

// parseValue reads a bare, quoted or backquoted value.
func (p *lineParser) parseValue() ([]Part, *fault) {
	start := p.pos()
	switch r := p.peek(); {
	case strings.ContainsRune(foreignQuotes, r):
		return nil, &fault{start, fmt.Sprintf("the value is quoted with %c", r), `use the straight ASCII quote "`}
	case r != '"' && r != '`':
		parts, f := p.parseParts(bare)
		if last, size := utf8.DecodeLastRuneInString(p.text[:p.i]); f == nil && strings.ContainsRune(",;，；", last) {
			f = &fault{p.pos() - token.Pos(size), fmt.Sprintf("the value ends in %c", last), "separate arguments with spaces alone and a list's items with commas alone, or quote the value"}
		}
		return parts, f
	}

	quote, body := p.text[p.i], p.text[p.i+1:]
	p.i++
	parts, f := p.parseParts(quote)
	switch {
	case f != nil:
		return nil, f
	case p.rest() == "" && strings.ContainsAny(body, "“”＂"):
		return nil, &fault{start, "the quote is closed by a curly or full-width one", fmt.Sprintf("end the value with the straight ASCII quote %c", quote)}
	case p.rest() == "":
		return nil, &fault{start, "the quote is not closed", fmt.Sprintf("end the value with %c on the same line", quote)}
	}
	if p.i++; !p.atBreak() {
		return nil, &fault{p.pos(), "text follows the closing quote", `separate arguments with spaces alone, and write \" for a quote within a value`}
	}
	return parts, nil
}

// parseParts reads up to the closing quote, or for a bare value up to a space.
func (p *lineParser) parseParts(quote byte) ([]Part, *fault) {
	var (
		parts   []Part
		literal strings.Builder
		start   = p.pos()
	)
	flush := func() {
		if literal.Len() > 0 {
			parts = append(parts, Part{Text: literal.String(), Pos: start})
			literal.Reset()
		}
	}
	for p.rest() != "" && p.text[p.i] != quote && (quote != bare || !p.atBreak()) {
		switch r := p.peek(); {
		case strings.HasPrefix(p.rest(), "{{"), strings.HasPrefix(p.rest(), "}}"):
			literal.WriteRune(r)
			p.i += 2
		case r == '{':
			flush()
			expr, f := p.parseExpr(quote)
			if f != nil {
				return nil, f
			}
			parts, start = append(parts, expr), p.pos()
		case r == '}':
			return nil, &fault{p.pos(), "this } closes no expression", "open one with {, or write }} for a literal brace"}
		case r == '｛':
			return nil, &fault{p.pos(), "the brace is full-width", `write {expression} with ASCII braces, or "\uff5b" for this character`}
		case strings.ContainsRune(invisible, r):
			return nil, &fault{p.pos(), fmt.Sprintf("the value holds the invisible character %U", r), fmt.Sprintf(`delete it, or write "\u%04x" if it is meant`, r)}
		case quote == bare && strings.ContainsRune("=＝\"`", r):
			return nil, &fault{p.pos(), fmt.Sprintf("an unquoted value holds %c", r), "separate arguments with spaces, or quote the whole value"}
		default:
			c, f := p.char(quote)
			if f != nil {
				return nil, f
			}
			literal.WriteString(c)
		}
	}
	flush()
	return parts, nil
}

// char reads one character, undoing its escape within double quotes.
func (p *lineParser) char(quote byte) (string, *fault) {
	rest := p.rest()
	if quote != '"' || rest[0] != '\\' {
		_, size := utf8.DecodeRuneInString(rest)
		p.i += size
		return rest[:size], nil
	}
	r, multibyte, tail, err := strconv.UnquoteChar(rest, quote)
	if err != nil {
		return "", &fault{p.pos(), "the backslash starts no Go escape", `write \\, or put the value in backquotes`}
	}
	p.i += len(rest) - len(tail)
	if multibyte {
		return string(r), nil
	}
	return string([]byte{byte(r)}), nil
}

// parseExpr reads from { to its }. Within a quoted value, the quotes of a Go
// string may be escaped or not.
func (p *lineParser) parseExpr(quote byte) (Part, *fault) {
	open := p.pos()
	p.i++
	p.take(unicode.IsSpace)
	part := Part{Expr: true, Pos: p.pos()}
	var (
		src      strings.Builder
		braces   int
		inString string // the quote that ends the Go string being read
		escaped  bool
	)
	for p.rest() != "" {
		if inString == "" && p.peek() == '"' {
			literal, err := strconv.QuotedPrefix(p.rest())
			if err != nil {
				break
			}
			src.WriteString(literal)
			p.i += len(literal)
			continue
		}
		c, f := p.char(quote)
		if f != nil {
			return part, f
		}
		switch {
		case escaped:
			escaped = false
		case inString != "":
			escaped = c == `\` && inString != "`"
			if c == inString {
				inString = ""
			}
		case c == `"` || c == "'" || c == "`":
			inString = c
		case c == "{":
			braces++
		case c == "}" && braces > 0:
			braces--
		case c == "}":
			part.Text = strings.TrimSpace(src.String())
			return part, checkExpr(part)
		}
		src.WriteString(c)
	}
	return part, &fault{open, "this { is not closed, or a string inside it is not", "end the expression with }, or write {{ for a literal brace"}
}

// checkExpr makes sure that the text can be pasted into one line of Go.
func checkExpr(part Part) *fault {
	if part.Text == "" {
		return &fault{part.Pos, "the expression is empty", "name a value between the braces, or write {{}} for literal braces"}
	}
	invalid := func(why string) *fault {
		return &fault{part.Pos, fmt.Sprintf("%q is not a Go expression: %s", part.Text, why), "correct it, or write {{ and }} for literal braces"}
	}
	if strings.ContainsAny(part.Text, "\r\n") {
		return invalid("it holds a line break")
	}
	var tokens goscanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(part.Text)), []byte(part.Text), nil, goscanner.ScanComments)
	for depth := 0; ; {
		switch _, tok, _ := tokens.Scan(); tok {
		case token.COMMENT:
			return invalid("it holds a comment")
		case token.LPAREN, token.LBRACK, token.LBRACE:
			if depth++; depth > maxNesting {
				return &fault{part.Pos, fmt.Sprintf("the expression nests more than %d deep", maxNesting), "move it into a function and call that"}
			}
		case token.RPAREN, token.RBRACK, token.RBRACE:
			depth--
		case token.EOF:
			_, err := parser.ParseExpr(part.Text)
			if list, ok := errors.AsType[goscanner.ErrorList](err); ok {
				return invalid(list[0].Msg)
			}
			return nil
		}
	}
}
