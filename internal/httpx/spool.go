package httpx

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
)

// spoolMemory is the size past which an upload goes to a temporary file.
const spoolMemory = 256 << 10

// Spool is [Body] for uploads: it returns a reader of its own over all of r's
// body, and leaves r.Body at its start. Unless it fails, call release once the
// handler has returned.
func Spool(r *http.Request) (content *io.SectionReader, release func(), err error) {
	if !HasBody(r) {
		return inMemory(nil).rewind(), func() {}, nil
	}
	if s, ok := r.Body.(*storedBody); ok {
		return s.rewind(), func() {}, nil
	}
	s, release, err := spool(r)
	if err != nil {
		r.Body = brokenBody{err}
		return nil, nil, err
	}
	r.Body = s
	return s.rewind(), release, nil
}

func spool(r *http.Request) (_ *storedBody, release func(), _ error) {
	limit := cmp.Or(PolicyOf(r).MaxUploadBytes, defaultMaxUpload)
	if r.ContentLength > limit {
		return nil, nil, TooLarge(limit)
	}
	head, err := ReadUpTo(r, r.Body, r.ContentLength, spoolMemory)
	switch {
	case errors.Is(err, ErrBusy):
		_, _ = io.CopyN(io.Discard, r.Body, MaxBodyBytes(r)) // see Body
		return nil, nil, err
	case err != nil:
		return nil, nil, err
	case int64(len(head)) > limit:
		return nil, nil, TooLarge(limit)
	case len(head) < spoolMemory:
		return inMemory(head), func() {}, nil
	}
	file, err := os.CreateTemp("", "weft-upload-")
	if err != nil {
		return nil, nil, fmt.Errorf("spooling an upload: %w", err)
	}
	release = func() {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
	_, err = file.Write(head)
	Arrived(r, counted(head))
	var size int64
	if err == nil {
		size, err = io.Copy(file, io.LimitReader(r.Body, limit+1-spoolMemory))
		size += spoolMemory
	}
	if _, ours := errors.AsType[*fs.PathError](err); ours {
		err = fmt.Errorf("spooling an upload: %w", err)
	} else if err != nil {
		err = ReadError(err)
	} else if size > limit {
		err = TooLarge(limit)
	}
	if err != nil {
		release()
		return nil, nil, err
	}
	return &storedBody{SectionReader: io.NewSectionReader(file, 0, size)}, release, nil
}
