package httpx

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strconv"

	"github.com/weft/weft"
)

// A stored is a body that can be read again. It stands in r.Body, so that whoever
// replaces that, to decompress it say, also replaces what later filters see.
type stored struct {
	*io.SectionReader
	data     []byte // all of it, if it is in memory and not in a temporary file
	inMemory bool
}

func inMemory(data []byte) *stored {
	return &stored{io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), data, true}
}

func (*stored) Close() error { return nil }

// rewind returns to the start, and gives the caller a reader of its own.
func (s *stored) rewind() *io.SectionReader {
	_, _ = s.Seek(0, io.SeekStart)
	return io.NewSectionReader(s, 0, s.Size())
}

// A broken is a body that could not be read whole. Nobody gets the rest of it.
type broken struct{ err error }

func (b broken) Read([]byte) (int, error) { return 0, b.err }
func (broken) Close() error               { return nil }

// HasBody reports whether r may have a body.
func HasBody(r *http.Request) bool { return r.Body != nil && r.Body != http.NoBody }

// Fits reports whether r's body is known to be within what [Body] takes.
func Fits(r *http.Request) bool {
	s, ok := r.Body.(*stored)
	return ok && s.inMemory || 0 < r.ContentLength && r.ContentLength <= MaxBodyBytes(r)
}

// Body returns all of r's body, which must not be changed, and leaves r.Body at
// its start. It reads from the client once. Its errors are fit for [Fail].
func Body(r *http.Request) ([]byte, error) {
	if !HasBody(r) {
		return nil, nil
	}
	var source io.Reader = r.Body
	s, isStored := r.Body.(*stored)
	if isStored {
		if source = s.rewind(); s.inMemory {
			return s.data, nil
		}
	}
	limit := MaxBodyBytes(r)
	if r.ContentLength > limit {
		return nil, TooLarge(limit)
	}
	data, err := readUpTo(source, r.ContentLength, limit+1)
	if err == nil && int64(len(data)) > limit {
		err = TooLarge(limit)
	}
	if err != nil {
		if !isStored {
			r.Body = broken{err}
		}
		return nil, err
	}
	r.Body = inMemory(data)
	return data, nil
}

// SetBody replaces r's body.
func SetBody(r *http.Request, data []byte) {
	r.Body = inMemory(data)
	SetLength(r, int64(len(data)))
}

// SetLength corrects r's length. Headers are shared with outer layers, so it copies them.
func SetLength(r *http.Request, length int64) {
	r.ContentLength, r.TransferEncoding, r.Header = length, nil, r.Header.Clone()
	r.Header.Set("Content-Length", strconv.FormatInt(length, 10))
}

// readUpTo takes little memory on the strength of a declared length alone.
func readUpTo(body io.Reader, declared, limit int64) ([]byte, error) {
	const trusted = 128 << 10
	buf := bytes.NewBuffer(make([]byte, 0, min(max(declared, 0), trusted)+bytes.MinRead))
	if _, err := buf.ReadFrom(io.LimitReader(body, limit)); err != nil {
		return nil, ReadError(err)
	}
	return buf.Bytes(), nil
}

// TooLarge refuses a body of more than limit bytes.
func TooLarge(limit int64) error {
	return &Refusal{Code: weft.TooLarge, Message: MsgBodyTooLarge, Limit: limit}
}

// ReadError blames the client for a body that could not be read or parsed.
func ReadError(err error) error {
	if _, ok := errors.AsType[*Refusal](err); ok {
		return err
	}
	if e, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return TooLarge(e.Limit)
	}
	return &Refusal{Code: weft.Invalid, Message: MsgBodyBroken, Cause: err}
}
