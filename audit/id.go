package audit

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// An ID is a UUID of version 7 (RFC 9562). IDs sort by their records' time, to
// the microsecond, both as bytes and as text.
type ID [16]byte

// NewID returns a new ID for a record of the given time.
func NewID(t time.Time) ID {
	var id ID
	// As in Record.Time, nanoseconds are dropped. They could be rounded up to the next microsecond.
	fraction := uint64(t.Nanosecond()%1e6/1e3) << 12 / 1e3 // of the millisecond
	binary.BigEndian.PutUint64(id[:], uint64(t.UnixMilli())<<16|7<<12|fraction)
	binary.BigEndian.PutUint64(id[8:], 1<<63|rand.Uint64()>>2)
	return id
}

// ParseID reads an ID's text, with or without its hyphens.
func ParseID(text string) (ID, error) {
	raw, err := hex.DecodeString(strings.ReplaceAll(text, "-", ""))
	if err != nil || len(raw) != len(ID{}) {
		return ID{}, fmt.Errorf("audit: %.64q is not a record's id; give a UUID", text)
	}
	return ID(raw), nil
}

// Time returns the time of the ID's record, to the millisecond.
func (id ID) Time() time.Time {
	return time.UnixMilli(int64(binary.BigEndian.Uint64(id[:]) >> 16)).UTC()
}

// String returns the usual 36 characters, in lower case.
func (id ID) String() string {
	text := make([]byte, 0, 36)
	for _, group := range [...][]byte{id[:4], id[4:6], id[6:8], id[8:10]} {
		text = append(hex.AppendEncode(text, group), '-')
	}
	return string(hex.AppendEncode(text, id[10:]))
}

// MarshalText implements [encoding.TextMarshaler].
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (id *ID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseID(string(text))
	return err
}
