package xss

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/weft/weft/internal/httpx"
	"github.com/weft/weft/internal/markup"
)

const (
	// maxName is the length at which a field's name is cut, and cannot be exempt.
	maxName = 160
	// maxCleaned bounds the values that are cleaned in one request.
	maxCleaned = 10_000
	largeValue = 64 << 10
)

// A filter decides what becomes of each value in a request.
type filter struct {
	exempt         [][]byte
	checkPasswords bool
	policy         Policy        // nil to refuse
	cleaned        *int          // how many of the request's values
	turns          chan struct{} // see takeTurn
}

// takeTurn lets few large values be parsed at once, as that takes many times their size. The
// wait is short, since only so many bodies are in memory.
func (f filter) takeTurn(value []byte) (done func()) {
	if len(value) < largeValue || bytes.IndexByte(value, '<') < 0 {
		return func() {}
	}
	f.turns <- struct{}{}
	return func() { <-f.turns }
}

func (f filter) refusing() filter {
	f.policy = nil
	return f
}

// field checks a named value, and returns it cleaned if it is dirty. A name is
// never cleaned, since that could make it another field's.
func (f filter) field(name, value []byte) (cleaned string, dirty bool, err error) {
	done := f.takeTurn(name)
	active := markup.Active(name)
	if done(); active {
		return "", false, refusal(string(name))
	}
	defer f.takeTurn(value)()
	if !markup.Active(value) || f.exempts(name) {
		return "", false, nil
	}
	if cleaned, dirty = f.clean(value); !dirty {
		err = refusal(string(name))
	}
	return cleaned, dirty, err
}

// clean reports false for a value that is to be refused. Its bounds keep the memory for a
// request near the size of its body.
func (f filter) clean(value []byte) (_ string, ok bool) {
	if f.policy == nil {
		return "", false
	}
	if *f.cleaned++; *f.cleaned > maxCleaned {
		return "", false
	}
	cleaned := f.policy.Sanitize(string(value))
	_, own := f.policy.(remover)
	if markup.RunsAsLink([]byte(cleaned)) { // to a policy, a bare URL is only text
		cleaned = strings.Replace(cleaned, ":", "：", 1)
		if markup.RunsAsLink([]byte(cleaned)) {
			return "", false
		}
	}
	return cleaned, !own || len(cleaned) <= len(value)+len(value)/4+1024 && !markup.Active([]byte(cleaned))
}

// A remover is the default Policy.
type remover struct{}

func (remover) Sanitize(html string) string { return markup.Remove(html) }

// exempts looks at each step of a name such as user[password] or user.password.
func (f filter) exempts(name []byte) bool {
	if len(name) >= maxName {
		return false
	}
	for step := range bytes.FieldsFuncSeq(name, func(r rune) bool { return r == '.' || r == '[' || r == ']' }) {
		if !f.checkPasswords && isPasswordLike(step) ||
			slices.ContainsFunc(f.exempt, func(exempt []byte) bool { return bytes.EqualFold(exempt, step) }) {
			return true
		}
	}
	return false
}

// isPasswordLike goes by a name's end, because a passwordHint is shown to people.
func isPasswordLike(name []byte) bool {
	name = bytes.TrimRight(name, "0123456789")
	name, _ = cutEnding(name, "confirmation", "confirm", "again", "repeat")
	name = bytes.TrimRight(name, "_-")
	_, found := cutEnding(name, "password", "passwd", "pwd", "passphrase", "secret", "密码")
	return found || bytes.EqualFold(name, []byte("pass"))
}

func cutEnding(name []byte, endings ...string) (rest []byte, found bool) {
	for _, ending := range endings {
		if at := len(name) - len(ending); at >= 0 && bytes.EqualFold(name[at:], []byte(ending)) {
			return name[:at], true
		}
	}
	return name, false
}

// refusal names a field by its path. That is the client's own text, so it is cut
// short and keeps only what can be neither markup nor a URL.
func refusal(path string) error {
	if len(path) >= maxName {
		path = strings.ToValidUTF8(path[:maxName], "") + "…"
	}
	inert := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-.[] …", r) {
			return r
		}
		return '?'
	}, path)
	return httpx.BadField(httpx.MsgActiveContent, cmp.Or(inert, "$"))
}

// An edit replaces the bytes of a document from start up to end.
type edit struct {
	start, end int
	text       []byte
}

// applyEdits returns data, or a copy with the edits if there are any. They are in order.
func applyEdits(data []byte, edits []edit) []byte {
	if len(edits) == 0 {
		return data
	}
	edited, kept := make([]byte, 0, len(data)), 0
	for _, e := range edits {
		edited, kept = append(append(edited, data[kept:e.start]...), e.text...), e.end
	}
	return append(edited, data[kept:]...)
}
