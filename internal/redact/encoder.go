package redact

import (
	"fmt"
	"reflect"
	"unicode/utf8"
	"unsafe"
)

const (
	maxDepth = 32
	// An object or array keeps back the room to say that it was cut, and to close.
	cutMember  = `"…":"…"`
	cutElement = `"…"`
	// searchWidth bounds a search of each list, so that it gets to what follows.
	searchWidth = 128
)

// An encoder writes JSON up to a limit. Its methods report whether what they were
// given fitted at all; if not, the enclosing object or array takes it back.
type encoder struct {
	*Redactor
	buf []byte
	end int  // what len(buf) may reach
	cut bool // something was left out for its size

	depth    int
	followed []reference // from the top to here

	showRepeats bool // a value is not masked for being equal to a secret
	confirms    bool // some member was excepted from that

	searching bool // the output is not wanted, only the secrets
	shared    bool // see [Redactor.LearnShared]
	secret    bool // within a secret
	quota     int  // of values that it may yet teach
	hidden    int  // bytes of secrets searched
}

type reference struct {
	address unsafe.Pointer
	typ     reflect.Type
}

func (e *encoder) room() int { return e.end - len(e.buf) }

func (e *encoder) literal(s string) bool { return e.put(append(e.buf, s...)) }

// put takes buf with something appended.
func (e *encoder) put(buf []byte) bool {
	e.buf = buf
	return e.room() >= 0
}

// text writes users' text.
func (e *encoder) text(s string) bool {
	switch {
	case e.secret:
		e.learn(s)
	case e.searching:
		e.maskShapes(prefix(s, lookahead))
	default:
		return e.quote(e.scrub(s, e.room(), e.showRepeats))
	}
	return e.literal(`""`)
}

func (e *encoder) quote(s string) bool {
	if room := e.room(); len(s)+2 > room && room < 16 {
		return false
	}
	return e.put(appendQuoted(e.buf, s, e.room()))
}

// appendQuoted appends s as a JSON string, cut to room bytes.
func appendQuoted(buf []byte, s string, room int) []byte {
	end := len(buf) + room - len(`"`)
	buf = append(buf, '"')
	cutAt := len(buf)
	for _, r := range s {
		if len(buf)+len(ellipsis) <= end {
			cutAt = len(buf)
		}
		switch {
		case r == '"' || r == '\\':
			buf = append(buf, '\\', byte(r))
		case r == '\n':
			buf = append(buf, `\n`...)
		case r == 0: // PostgreSQL's JSON has no \u0000
			buf = utf8.AppendRune(buf, utf8.RuneError)
		case r < ' ':
			buf = fmt.Appendf(buf, `\u%04x`, r)
		default:
			buf = utf8.AppendRune(buf, r)
		}
		if len(buf) > end {
			return append(buf[:cutAt], ellipsis+`"`...)
		}
	}
	return append(buf, '"')
}

// nest writes an object or array, whose content reports whether it is whole.
func (e *encoder) nest(brackets string, content func() (whole bool)) bool {
	marker := cutElement
	if brackets == "{}" {
		marker = cutMember
	}
	reserve := len(",") + len(marker) + 1
	if e.depth == maxDepth || e.room() <= reserve {
		e.cut = true
		return e.literal(cutElement)
	}
	e.buf = append(e.buf, brackets[0])
	e.depth, e.end = e.depth+1, e.end-reserve
	if !content() {
		e.cut = true
		e.comma()
		e.buf = append(e.buf, marker...)
	}
	e.depth, e.end = e.depth-1, e.end+reserve
	return e.put(append(e.buf, brackets[1]))
}

func (e *encoder) comma() {
	if last := e.buf[len(e.buf)-1]; last != '{' && last != '[' {
		e.buf = append(e.buf, ',')
	}
}

// item writes one member or element, or nothing if it does not fit.
func (e *encoder) item(write func() bool) bool {
	mark, spare := len(e.buf), 0
	if e.depth <= 2 { // one huge argument leaves room for the next
		spare = e.room() / 16
	}
	e.comma()
	e.end -= spare
	fitted := write()
	e.end += spare
	if !fitted {
		e.buf = e.buf[:mark]
	}
	return fitted
}

// member writes a member whose name is users' text.
func (e *encoder) member(name string, secret bool, value func() bool) bool {
	if e.Omit.Has(name) {
		e.learnFrom(value)
		return true
	}
	return e.item(func() bool {
		within := e.secret
		e.secret = false // a name is no part of a secret
		fitted := e.text(name) && e.literal(":")
		e.secret = within
		return fitted && e.memberValue(name, secret || isSecret(prefix(name, lookahead)), isConfirmation(name), value)
	})
}

// memberValue writes what follows a name. A confirmation is masked if it repeats a secret.
func (e *encoder) memberValue(name string, secret, confirms bool, value func() bool) bool {
	switch {
	case secret && (e.secret || !isHarmless(prefix(name, maxName), e.peek(value))):
		return e.mask(value)
	case confirms:
		before := e.showRepeats
		defer func() { e.showRepeats = before }()
		e.showRepeats, e.confirms = false, true
	}
	return value()
}

// peek returns what value would write, if that is short.
func (e *encoder) peek(value func() bool) string {
	const longest = 48
	short := encoder{Redactor: &Redactor{}, end: longest, depth: max(e.depth, maxDepth-1)}
	short, *e = *e, short
	defer func() { *e = short }()
	value()
	return string(e.buf)
}

// mask writes Mask in place of what value would write.
func (e *encoder) mask(value func() bool) bool {
	if e.secret {
		return value()
	}
	e.learnFrom(value)
	return e.literal(`"` + Mask + `"`)
}

func (e *encoder) learn(secret string) {
	if e.quota > 0 && len(secret) >= minSecret {
		e.quota--
		e.remember(secret)
	}
}

// learnFrom remembers all that value would write as secret.
func (e *encoder) learnFrom(value func() bool) {
	if e.hidden++; e.hidden >= searchBudget {
		return
	}
	mark, end, cut, searching, secret := len(e.buf), e.end, e.cut, e.searching, e.secret
	if !secret {
		e.quota = maxPerValue
	}
	e.end, e.searching, e.secret = mark+lookahead, true, true
	value()
	e.hidden += len(e.buf) - mark
	e.buf, e.end, e.cut, e.searching, e.secret = e.buf[:mark], end, cut, searching, secret
}
