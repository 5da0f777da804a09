package markup

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"regexp"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// restOfPage closes a tag that the text leaves open, in whatever state, as the
// page around it would.
const restOfPage = ` x"'>`

// maxAttributes bounds one tag, as the tokenizer takes 32 bytes for each. It is counted by
// the bytes that can end one.
const maxAttributes = 200_000

// A token is a tag or a comment, and its place in the text. Its Type is
// [html.ErrorToken] for a tag that is too large, which is the last.
type token struct {
	html.Token
	start, end     int
	unclosed       bool // the text ends within it
	isTypeArgument bool // as in List<Title>
	holdsCode      bool // set by the reader, so that the next token is the element's end
}

func (t *token) opens() bool {
	return t.Type == html.StartTagToken || t.Type == html.SelfClosingTagToken
}

// tokens reads on in every element as it would in a page's body, so that none hides a tag.
// It yields the same token each time.
func tokens(text []byte) iter.Seq[*token] {
	return func(yield func(*token) bool) {
		page := &page{text: text}
		tokenizer := html.NewTokenizer(io.MultiReader(page, bytes.NewReader([]byte(restOfPage))))
		for t := new(token); t.end < len(text); {
			page.beginToken(t.end)
			if !t.holdsCode {
				tokenizer.NextIsNotRawText()
			}
			kind := tokenizer.Next()
			t.Type, t.Data, t.Attr, t.start, t.holdsCode = kind, "", t.Attr[:0], t.end, false
			t.end += len(tokenizer.Raw())
			if t.unclosed = t.end > len(text); t.unclosed || kind == html.ErrorToken {
				t.end = len(text)
			}
			if kind == html.TextToken || kind == html.ErrorToken && !errors.Is(tokenizer.Err(), errTooLarge) {
				continue
			}
			name, more := tokenizer.TagName()
			for t.Data = atom.String(name); more; {
				var key, value []byte
				key, value, more = tokenizer.TagAttr()
				t.Attr = append(t.Attr, html.Attribute{Key: atom.String(key), Val: string(value)})
			}
			t.isTypeArgument = t.start > 0 && isLetter(text[t.start-1]) && t.end-t.start == len(name)+len("<>") && text[t.start+1] <= 'Z'
			if !yield(t) {
				return
			}
		}
	}
}

var errTooLarge = errors.New("the tag has too many attributes")

// A page hands the text to the tokenizer, and fails within a tag that is too large.
type page struct {
	text  []byte
	read  int
	start int // of the token
	plain int // where the attributes end that are surely few, or 0 if that is not known
	ends  int // bytes past those that can end an attribute
}

// fewAttributes matches the start of a tag whose values may be long, as a picture's are.
var fewAttributes = regexp.MustCompile(`^<\w+(?:[ \n]+[\w-]+="[^"]*"){0,20}`)

func (p *page) beginToken(at int) { p.start, p.plain, p.ends = at, 0, 0 }

func (p *page) Read(buffer []byte) (int, error) {
	switch {
	case p.read == len(p.text):
		return 0, io.EOF
	case p.text[p.start] != '<' || p.ends <= maxAttributes:
	case p.plain > 0:
		return 0, errTooLarge
	default:
		p.plain, p.ends = p.start+max(len(fewAttributes.Find(p.text[p.start:])), 1), 0
		p.count(p.start, p.read)
	}
	n := copy(buffer[:min(len(buffer), 16<<10)], p.text[p.read:])
	p.count(p.read, p.read+n)
	p.read += n
	return n, nil
}

func (p *page) count(from, to int) {
	for _, c := range p.text[min(max(from, p.plain), to):to] {
		if c <= ' ' || c == '/' || c == '"' || c == '\'' {
			p.ends++
		}
	}
}
