package cache

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft/cache/driver"
)

// formatVersion is part of each entry's name, so versions never read each other's.
const formatVersion = 2

// In the shared tier an entry under a handler's key is the handler's content
// alone. Any other is:
//
//	1 byte   what it holds: a value, an error or an absence
//	1 byte   the role of its writer
//	8 bytes  the time for which it was stored
//	the handler's content, or the error
const (
	holdsValue byte = iota
	holdsError
	holdsAbsence

	headerSize = 10
)

// encode returns "" for a record that is not to be stored, or cannot be.
func (r *record[V]) encode(p place, ttl time.Duration, notFound error) (string, error) {
	var buf []byte
	if !p.isPlain() {
		buf = append(make([]byte, 0, headerSize), holdsValue, byte(r.role))
		buf = binary.BigEndian.AppendUint64(buf, uint64(ttl))
	}
	var err error
	switch {
	case p.isPlain() && (r.absent || r.err != nil):
		return "", nil //nolint:nilerr // r.err is the answer, not a failure
	case r.absent:
		buf[0] = holdsAbsence
	case r.err != nil:
		buf[0] = holdsError
		buf = appendNotFound(buf, r.err, notFound)
	case p.custom:
		buf = append(buf, r.content...)
	default:
		buf, err = p.method.binary.append(buf, &r.value)
	}
	return string(buf), err
}

// decode returns the record that an item holds, and when it expires. The item
// was asked for at the given time, so it cannot outlive its original.
func decode[V any](p place, item driver.Item, asked time.Time, notFound error) (*record[V], time.Time, error) {
	r := &record[V]{}
	holds, content, stored := holdsValue, item.Data, p.life.ttl
	if !p.isPlain() {
		if len(content) < headerSize || content[0] > holdsAbsence {
			return nil, asked, errors.New("the entry has no header")
		}
		holds, r.role = content[0], role(content[1])
		stored = time.Duration(readUint64(content[2:]))
		content = content[headerSize:]
	}
	var err error
	switch {
	case holds == holdsAbsence:
		r.absent = true
	case holds == holdsError:
		r.err, err = readNotFound(content, notFound)
		r.absent = r.err == nil
	case p.custom:
		err = guarded(func() error { return p.handler.Decode(p.method, []byte(content), &r.value) })
	default:
		err = p.method.binary.decode(content, &r.value)
	}
	if err != nil {
		return nil, asked, fmt.Errorf("%T: %w", p.handler, err)
	}
	left := item.TTL
	if left < 0 {
		left = stored
	}
	if holds == holdsValue && p.life.refresh > 0 {
		r.refreshAt.Store(new(asked.Add(p.life.refresh - max(stored-left, 0))))
	}
	return r, asked.Add(min(left, max(p.life.ttl, p.life.missing))), nil
}

func readUint64(s string) uint64 { return binary.BigEndian.Uint64([]byte(s[:8])) }
