package httpx

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strconv"

	"github.com/weft/weft"
)

// A storedBody is a body that can be read again. It is kept in r.Body, so that whoever replaces that,
// for example to decompress it, also replaces what later filters see.
type storedBody struct {
	*io.SectionReader
	data     []byte // all of it, if it is in memory and not in a temporary file
	inMemory bool
}

func inMemory(data []byte) *storedBody {
	return &storedBody{io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), data, true}
}

func (*storedBody) Close() error { return nil }

// rewind returns to the start, and gives the caller a reader of its own.
func (s *storedBody) rewind() *io.SectionReader {
	_, _ = s.Seek(0, io.SeekStart)
	return io.NewSectionReader(s, 0, s.Size())
}

// A brokenBody is a body that could not be read whole. Nobody gets the rest of it.
type brokenBody struct{ err error }

func (b brokenBody) Read([]byte) (int, error) { return 0, b.err }
func (brokenBody) Close() error               { return nil }

// HasBody reports whether r may have a body.
func HasBody(r *http.Request) bool { return r.Body != nil && r.Body != http.NoBody }

// Fits reports whether r's body is known to be within what [Body] takes.
func Fits(r *http.Request) bool {
	s, ok := r.Body.(*storedBody)
	return ok && s.inMemory || 0 < r.ContentLength && r.ContentLength <= MaxBodyBytes(r)
}

// Body returns all of r's body, which must not be changed, and leaves r.Body at
// its start. It reads from the client once. Its errors are fit for [Fail].
func Body(r *http.Request) ([]byte, error) {
	if !HasBody(r) {
		return nil, nil
	}
	var source io.Reader = r.Body
	s, isStored := r.Body.(*storedBody)
	if isStored {
		if source = s.rewind(); s.inMemory {
			return s.data, nil
		}
	}
	limit := MaxBodyBytes(r)
	if r.ContentLength > limit {
		return nil, TooLarge(limit)
	}
	data, err := ReadUpTo(r, source, r.ContentLength, limit+1)
	if err == nil && int64(len(data)) > limit {
		err = TooLarge(limit)
	}
	if errors.Is(err, ErrBusy) { // a client that is still sending would see a broken connection, and not the answer
		_, _ = io.CopyN(io.Discard, source, limit)
	}
	if err != nil {
		if !isStored {
			r.Body = brokenBody{err}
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

// ReadUpTo reads at most limit bytes of r's body from source, and counts the memory for r. Memory
// grows as the bytes arrive, so a declared length alone takes little.
func ReadUpTo(r *http.Request, source io.Reader, declared, limit int64) (data []byte, err error) {
	for int64(len(data)) < limit && err == nil {
		if len(data) == cap(data) {
			size := int64(max(4*len(data), bytes.MinRead))
			if declared >= int64(len(data)) && declared > 0 {
				size = min(max(size, freeBytes), declared+1) // one more, to meet the end
			}
			if size = min(size, limit); size > freeBytes {
				if err = Take(r, size-counted(data)); err != nil {
					break
				}
			}
			data = append(make([]byte, 0, size), data...)
		}
		var n int
		n, err = source.Read(data[len(data):cap(data)])
		if data = data[:len(data)+n]; err != nil && err != io.EOF { //nolint:errorlint // a body that is cut short gives a wrapped one
			err = ReadError(err)
		}
	}
	if err != nil && err != io.EOF { //nolint:errorlint // as above
		Arrived(r, counted(data))
		return nil, err
	}
	if counted(data) > 0 {
		Arrived(r, 0)
	}
	return data, nil
}

// GiveBack ends the count of what [ReadUpTo] has returned, before the request ends.
func GiveBack(r *http.Request, data []byte) {
	if n := counted(data); n > 0 {
		Arrived(r, n)
	}
}

// counted returns how many of a buffer's bytes count in the [Budget]. A small one does not count, and
// so needs no lock.
func counted(buffer []byte) int64 {
	if cap(buffer) <= freeBytes {
		return 0
	}
	return int64(cap(buffer))
}

// TooLarge refuses a body of more than limit bytes.
func TooLarge(limit int64) error {
	return &Refusal{Code: weft.TooLarge, Message: MsgBodyTooLarge, Limit: limit}
}

// ReadError blames the client for a body that could not be read or parsed.
func ReadError(err error) error {
	if _, ok := errors.AsType[*Refusal](err); ok || errors.Is(err, ErrBusy) {
		return err
	}
	if e, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return TooLarge(e.Limit)
	}
	return &Refusal{Code: weft.Invalid, Message: MsgBodyBroken, Cause: err}
}
