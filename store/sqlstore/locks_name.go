package sqlstore

import (
	"crypto/sha256"
	"encoding/base32"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/lock"
)

// rowName returns the name of a lock's row. Each name that ShedLock can store stays as it is.
func rowName(name string) string {
	if utf8.RuneCountInString(name) <= 64 && storable(name, len(name)) == name {
		return name
	}
	return digested(name)
}

// digested returns at most 64 characters: the name's ends, for people, and its digest.
func digested(name string) string {
	const head, tail, digits = 14, 26, 22
	text := []rune(storable(name, 3*len(name)))
	if len(text) > head+tail {
		text = append(append(text[:head], '~'), text[len(text)-tail:]...)
	}
	sum := sha256.Sum256([]byte(name))
	return string(text) + "#" + base32.StdEncoding.EncodeToString(sum[:])[:digits]
}

// ownMark in locked_by tells weft's rows from Java's.
const ownMark = ":weft1:"

func lockedBy(o lock.Owner) string { return storable(o.Host, 128) + ownMark + o.Token }

// ownerOf reads locked_by, which in Java's rows is the host alone. It returns nil for "".
func ownerOf(by string) *lock.Owner {
	if by == "" {
		return nil
	}
	host, token, _ := strings.Cut(by, ownMark)
	return &lock.Owner{Host: host, Token: token}
}
