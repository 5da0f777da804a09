package audit

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"time"

	"github.com/weft/weft/internal/redact"
)

// In the journal, a record of format 1 is: that number, ID, Kind, Action, Operator
// and Status; Time in microseconds and Duration in nanoseconds, 8 bytes each; and
// then Addr and the texts, each after 2 bytes of length. Numbers are big-endian.
const (
	recordFormat = 1
	fixedSize    = 1 + len(ID{}) + 4 + 8 + 8
	shortTexts   = 11  // of texts; the rest hold MaxDataBytes
	usualSize    = 256 // of a record, less its arguments and result
)

var errUnreadable = errors.New("the record is of no known format")

func (r *Record) texts() [14]*string {
	return [...]*string{
		&r.Title, &r.Method, &r.User, &r.UserName, &r.Department, &r.Tenant,
		&r.HTTPMethod, &r.Path, &r.Location, &r.UserAgent, &r.RequestID,
		&r.Args, &r.Result, &r.Error,
	}
}

// encodeRecord returns r as the journal stores it, with its texts cleaned and cut as [Record]
// promises.
func encodeRecord(r *Record) []byte {
	buf := make([]byte, 0, usualSize+len(r.Args)+len(r.Result))
	buf = append(append(buf, recordFormat), r.ID[:]...)
	buf = append(buf, byte(r.Kind), byte(r.Action), byte(r.Operator), byte(r.Status))
	buf = binary.BigEndian.AppendUint64(buf, uint64(r.Time.UnixMicro()))
	buf = binary.BigEndian.AppendUint64(buf, uint64(r.Duration))
	buf = binary.BigEndian.AppendUint16(buf, uint16(r.Addr.BitLen()/8))
	buf, _ = r.Addr.WithZone("").AppendBinary(buf) // never fails
	for i, text := range r.texts() {
		limit := MaxDataBytes
		if i < shortTexts {
			limit = MaxTextBytes
		}
		s := redact.Clean(*text, limit)
		buf = append(binary.BigEndian.AppendUint16(buf, uint16(len(s))), s...)
	}
	return buf
}

func parseRecord(data []byte) (r Record, _ error) {
	if len(data) < fixedSize || data[0] != recordFormat {
		return Record{}, errUnreadable
	}
	r.ID = ID(data[1:])
	r.Kind, r.Action, r.Operator, r.Status = Kind(data[17]), Action(data[18]), Operator(data[19]), Status(data[20])
	r.Time = time.UnixMicro(int64(binary.BigEndian.Uint64(data[21:]))).UTC()
	r.Duration = time.Duration(binary.BigEndian.Uint64(data[29:]))

	rest, whole := string(data[fixedSize:]), true // the texts share one allocation
	next := func() (text string) {
		if whole = whole && len(rest) >= 2; whole {
			end := 2 + int(rest[0])<<8 + int(rest[1])
			if whole = end <= len(rest); whole {
				text, rest = rest[2:end], rest[end:]
			}
		}
		return text
	}
	r.Addr, _ = netip.AddrFromSlice([]byte(next()))
	for _, text := range r.texts() {
		*text = next()
	}
	if !whole || rest != "" {
		return Record{}, errUnreadable
	}
	return r, nil
}
