package job

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/weft/weft/internal/fields"
	"github.com/weft/weft/receipt"
)

// entryKind names changes in receipts, and ends with the version of their format.
const entryKind = "job1"

// cancelMark is a cancellation's Queue, by which it is found among the receipts.
const cancelMark = "<cancel>"

// A change is a job to store or, if it has no ID, a key to cancel.
type change struct {
	Message
	at time.Time // when it was asked for
}

func (ch *change) cancels() bool { return ch.ID == "" }

// stamp orders the changes of one key. It is odd for a cancellation.
func (ch *change) stamp() int64 {
	if ch.cancels() {
		return ch.at.UnixNano() | 1
	}
	return ch.at.UnixNano() &^ 1
}

type numbers struct{ At, Due, Attempts int64 }

func (ch *change) encode() []byte {
	n := numbers{At: ch.at.UnixNano(), Attempts: int64(ch.Attempts)}
	if !ch.Due.IsZero() {
		n.Due = ch.Due.UnixMicro()
	}
	head, _ := binary.Append(nil, binary.BigEndian, &n) // its size is fixed
	data := fields.Append(make([]byte, 0, 256+len(ch.Payload)), head)
	for _, text := range [...]string{ch.ID, ch.Name, ch.Queue, ch.Key} {
		data = fields.Append(data, text)
	}
	return fields.Append(data, ch.Payload)
}

func decodeChange(data []byte) (ch change, _ error) {
	var n numbers
	parts, ok := fields.Split(data)
	if ok = ok && len(parts) == 6; ok {
		_, err := binary.Decode(parts[0], binary.BigEndian, &n)
		ok = err == nil
	}
	if !ok {
		return ch, fmt.Errorf("%w: a job is damaged", receipt.ErrRefused)
	}
	ch.Message = Message{ID: string(parts[1]), Name: string(parts[2]), Queue: string(parts[3]), Key: string(parts[4]), Attempts: int(n.Attempts), Payload: parts[5]}
	if ch.at = time.Unix(0, n.At); n.Due != 0 {
		ch.Due = time.UnixMicro(n.Due)
	}
	return ch, nil
}
