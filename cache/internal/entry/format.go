package entry

import (
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/weft/weft/internal/fields"
)

// FormatVersion is part of each entry's name, so versions never read each other's.
const FormatVersion = 2

// Under a handler's key, an entry is the handler's content alone. Any other is:
//
//	1 byte   what it holds: a value, an error or an absence
//	8 bytes  its lifetime
//	if its reader has tags, 4 bytes of length and their keys and tokens, as fields
//	for an error, 4 bytes of length and the error
//	the value, unless it is absent or a handler would have to encode it with an error
const (
	holdsValue byte = iota
	holdsError
	holdsAbsence

	headerSize = 9
)

var errMalformed = errors.New("the entry is malformed")

// Encode returns an entry's bytes, or "" if other nodes could not rebuild it.
func (c *Codec) Encode(e *Entry, bare bool) (string, error) {
	if bare {
		return string(e.Content), nil
	}
	buf := binary.BigEndian.AppendUint64([]byte{holdsValue}, uint64(e.Lifetime))
	if c.Tagged {
		var tags []byte
		for _, tag := range e.Tags {
			tags = fields.Append(fields.Append(tags, tag.Key), tag.Token)
		}
		buf = append(binary.BigEndian.AppendUint32(buf, uint32(len(tags))), tags...)
	}
	switch {
	case e.Absent:
		buf[0] = holdsAbsence
		return string(buf), nil
	case e.Err != nil:
		text := encodeError(e.Err, c.NotFound)
		if text == nil {
			return "", nil
		}
		buf[0] = holdsError
		buf = append(binary.BigEndian.AppendUint32(buf, uint32(len(text))), text...)
	}
	if c.Handler != nil {
		return string(append(buf, e.Content...)), nil
	}
	buf, err := c.AppendValue(buf, e.Value)
	return string(buf), err
}

// Decode is the reverse of [Codec.Encode]. A bare entry has no lifetime.
func (c *Codec) Decode(data string, bare bool) (e *Entry, err error) {
	e = &Entry{Answer: Answer{Value: c.Zero()}, Size: len(data)} // its strings keep data alive
	holds := holdsValue
	if !bare {
		if len(data) < headerSize || data[0] > holdsAbsence {
			return nil, errMalformed
		}
		holds, e.Lifetime = data[0], time.Duration(binary.BigEndian.Uint64([]byte(data[1:headerSize])))
		data = data[headerSize:]
	}
	if c.Tagged {
		packed, rest, ok := cutSized(data)
		parts, split := fields.Split([]byte(packed))
		if data = rest; !ok || !split || len(parts)%2 != 0 {
			return nil, errMalformed
		}
		for pair := range slices.Chunk(parts, 2) {
			e.Tags = append(e.Tags, Tag{Key: string(pair[0]), Token: string(pair[1])})
		}
	}
	if holds == holdsError {
		text, rest, ok := cutSized(data)
		if data = rest; !ok {
			return nil, errMalformed
		}
		if e.Err, err = decodeError(text, c.NotFound); err != nil {
			return nil, err
		}
	}
	switch {
	case holds != holdsValue && e.Err == nil: // also for a sentinel that this reader lacks
		e.Absent = true
	case c.Handler == nil:
		err = c.DecodeValue(data, e.Value)
	case holds == holdsValue:
		err = Guard(func() error { return c.Handler.Decode([]byte(data), e.Value) })
	}
	return e, err
}

// cutSized cuts off a part that begins with 4 bytes of length.
func cutSized(data string) (part, rest string, ok bool) {
	if len(data) < 4 || int64(binary.BigEndian.Uint32([]byte(data[:4]))) > int64(len(data)-4) {
		return "", "", false
	}
	end := 4 + int(binary.BigEndian.Uint32([]byte(data[:4])))
	return data[4:end], data[end:], true
}
