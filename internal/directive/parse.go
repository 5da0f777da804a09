package directive

import (
	"fmt"
	"go/token"
	"strings"
	"unicode"
	"unicode/utf8"
)

const prefix = "//weft:"

// The limits of one directive.
const (
	maxLine    = 16 << 10 // bytes in a line
	maxArgs    = 100
	maxNesting = 100 // brackets in an expression
)

// isDirective reports whether gofmt keeps the comment as a directive.
func isDirective(comment string) bool {
	rest, ok := strings.CutPrefix(comment, prefix)
	return ok && rest != "" && 'a' <= rest[0] && rest[0] <= 'z'
}

// A fault is an Error whose position is not resolved yet.
type fault struct {
	pos      token.Pos
	msg, fix string
}

// A lineParser reads one directive comment.
type lineParser struct {
	text string
	base token.Pos // of text[0]
	i    int
}

func (p *lineParser) rest() string   { return p.text[p.i:] }
func (p *lineParser) pos() token.Pos { return p.base + token.Pos(p.i) }

func (p *lineParser) peek() rune {
	r, _ := utf8.DecodeRuneInString(p.rest())
	return r
}

// atBreak reports whether a word ends here.
func (p *lineParser) atBreak() bool { return p.rest() == "" || unicode.IsSpace(p.peek()) }

func (p *lineParser) take(in func(rune) bool) string {
	start := p.i
	p.i = len(p.text) - len(strings.TrimLeftFunc(p.rest(), in))
	return p.text[start:p.i]
}

// parseName reads the prefix and "pkg" or "pkg.fn".
func (p *lineParser) parseName() (*Directive, *fault) {
	if len(p.text) > maxLine {
		return nil, &fault{p.base, fmt.Sprintf("the directive is longer than %d bytes", maxLine), "move long text or logic into Go code and name it in an {expression}"}
	}
	p.i = len(prefix)
	name := p.take(func(r rune) bool { return !unicode.IsSpace(r) })
	pkg, fn, dotted := strings.Cut(name, ".")
	if !isWord(pkg) || dotted && !isWord(fn) {
		return nil, &fault{p.base, fmt.Sprintf("%q is not the name of a directive", name), "write //weft:pkg or //weft:pkg.fn, then a space, then name=value arguments"}
	}
	return &Directive{Pos: p.base, Pkg: pkg, Func: fn}, nil
}

// parseArgs adds the rest of the line to d. A // comment may end the line.
func (p *lineParser) parseArgs(d *Directive) *fault {
	for {
		p.take(unicode.IsSpace)
		if p.rest() == "" || strings.HasPrefix(p.rest(), "//") {
			if i := strings.Index(p.rest(), prefix); i >= 0 {
				return &fault{p.pos() + token.Pos(i), "two directives share a line", "give each a line of its own"}
			}
			return nil
		}
		arg, f := p.parseArg()
		if f != nil {
			return f
		}
		if _, twice := d.Arg(arg.Name); twice {
			return &fault{arg.Pos, "the argument " + arg.Name + " is given twice", "remove one"}
		}
		if len(d.Args) == maxArgs {
			return &fault{arg.Pos, fmt.Sprintf("the directive has more than %d arguments", maxArgs), "pass them as one struct in an {expression}"}
		}
		d.Args = append(d.Args, arg)
	}
}

func (p *lineParser) parseArg() (Arg, *fault) {
	arg := Arg{Pos: p.pos()}
	word := strings.Fields(p.rest()[:min(len(p.rest()), 200)])[0]
	arg.Name = p.take(isWordRune)
	switch r := p.peek(); {
	case arg.Name != "" && r == '=':
	case arg.Name != "" && strings.ContainsRune("＝：", r):
		return arg, &fault{p.pos(), fmt.Sprintf("%s is followed by a full-width %c", arg.Name, r), "write " + arg.Name + "=value with the ASCII ="}
	case arg.Name != "" && strings.HasPrefix(strings.TrimSpace(p.rest()), "="):
		return arg, &fault{p.pos(), "there is a space between " + arg.Name + " and =", "write " + arg.Name + "=value without spaces"}
	default:
		return arg, &fault{arg.Pos, fmt.Sprintf("%q is not a name=value argument", word), `write name=value (name=true for a switch), and quote a value that has spaces: name="a b"`}
	}
	p.i++
	if p.atBreak() {
		return arg, &fault{p.pos(), arg.Name + "= has no value", `write the value right after the =, or "" for an empty one`}
	}
	start := p.i
	arg.ValuePos = p.pos()
	var f *fault
	arg.Parts, f = p.parseValue()
	arg.Raw = p.text[start:p.i]
	return arg, f
}

func isWord(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return !isWordRune(r) })
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
