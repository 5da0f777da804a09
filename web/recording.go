package web

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/textproto"
	"slices"
	"strings"

	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/internal/httpx"
)

// A stored response, in format 1, is this line with its status, then its headers
// as HTTP/1 writes them, an empty line, and its body.
const recordingLine = "1 %d\n"

// unrecorded are the headers that belong to one exchange.
var unrecorded = []string{httpx.RequestIDHeader, "Ratelimit", "Ratelimit-Policy", "Retry-After", "Date", "Connection", "Transfer-Encoding", "Trailer"}

// A recording keeps a response for replay.
type recording struct {
	header http.Header // the live one
	before http.Header // what outer layers had set, and will set again
	data   bytes.Buffer
	begun  bool
	lost   bool // it grew too large
}

func (c *recording) Begin(status int, h http.Header) {
	own := http.Header{}
	for name, values := range h {
		if slices.Contains(unrecorded, name) {
			continue
		}
		for _, value := range values {
			if !slices.Contains(c.before[name], value) {
				own[name] = append(own[name], value)
			}
		}
	}
	c.begun = true
	fmt.Fprintf(&c.data, recordingLine, status)
	_ = own.Write(&c.data) // a Buffer does not fail
	c.data.WriteString("\r\n")
}

func (c *recording) Write(p []byte) {
	if c.lost = c.lost || c.data.Len()+len(p) > dedupe.MaxResultBytes; c.lost {
		c.data = bytes.Buffer{}
	} else {
		c.data.Write(p)
	}
}

// result returns nil if the response cannot be replayed. The status is for one that never began.
func (c *recording) result(status int) []byte {
	if !c.begun {
		c.Begin(status, c.header)
	}
	if c.lost {
		return nil
	}
	return c.data.Bytes()
}

// replay sends a stored response. If it fails, it has written nothing.
func replay(w http.ResponseWriter, r *http.Request, stored []byte) error {
	in := bufio.NewReader(bytes.NewReader(stored))
	var status int
	if _, err := fmt.Fscanf(in, recordingLine, &status); err != nil || status < http.StatusOK || status >= http.StatusBadRequest {
		return dedupe.ErrDuplicate
	}
	header, err := textproto.NewReader(in).ReadMIMEHeader()
	if err != nil {
		return dedupe.ErrDuplicate
	}
	body, err := decodeFor(r, http.Header(header), in)
	if err != nil {
		return dedupe.ErrDuplicate
	}
	h := w.Header()
	for _, name := range [...]string{"Set-Cookie", "Vary", "Link"} { // lists, to which outer layers add too
		if own, ok := header[name]; ok {
			header[name] = slices.Concat(h[name], own)
		}
	}
	maps.Copy(h, http.Header(header))
	h.Set("Idempotent-Replayed", "true")
	w.WriteHeader(status)
	_, _ = io.Copy(struct{ io.Writer }{w}, body) // the client has gone again
	return nil
}

// decodeFor undoes a compression that the first request has accepted, and r does not.
func decodeFor(r *http.Request, h http.Header, body io.Reader) (io.Reader, error) {
	coding := strings.ToLower(h.Get("Content-Encoding"))
	if coding == "" || coding == "identity" || accepts(r, coding) {
		return body, nil
	}
	for _, name := range [...]string{"Content-Encoding", "Content-Length", "Etag"} {
		delete(h, name)
	}
	switch coding {
	case "gzip":
		return gzip.NewReader(body)
	case "deflate":
		return zlib.NewReader(body)
	}
	return nil, errors.ErrUnsupported
}

func accepts(r *http.Request, coding string) (anyOther bool) {
	for offer := range strings.SplitSeq(strings.ToLower(strings.Join(r.Header["Accept-Encoding"], ",")), ",") {
		name, weight, weighed := strings.Cut(offer, ";")
		switch wanted := !weighed || strings.Trim(weight, " q=0.") != ""; strings.TrimSpace(name) {
		case coding:
			return wanted
		case "*":
			anyOther = wanted
		}
	}
	return anyOther
}
