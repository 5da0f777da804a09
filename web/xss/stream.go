package xss

import (
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/weft/weft/internal/httpx"
)

// otherBody guards a body of any other type, or of none. A Go handler decodes
// JSON whatever its label, but this may as well be a file or an endless stream.
// So the filter reads ahead only where that cannot stall a stream, and checks
// the rest as the handler reads it.
func (f filter) otherBody(r *http.Request) error {
	limit := httpx.MaxBodyBytes(r)
	if r.ContentLength > limit {
		f = f.refusing() // the length could not be corrected in time
	}
	g := newCheckedBody(f, r, r.Body)
	r.Body = g
	bounded := 0 < r.ContentLength && r.ContentLength <= limit
	contentType := strings.ToLower(r.Header.Get("Content-Type"))
	if !bounded && contentType != "" && !strings.HasPrefix(contentType, "text/plain") {
		return nil
	}
	for g.scanning() && (bounded || !g.scan.sawValue && int64(len(g.buffer)) < limit) {
		g.fill()
	}
	if httpx.Arrived(r, 0); g.refused {
		if errors.Is(g.err, httpx.ErrBusy) {
			g.drop()
			_, _ = io.CopyN(io.Discard, g.ReadCloser, limit) // so that the client gets the answer
		}
		return g.err
	}
	if bounded && g.growth != 0 {
		httpx.SetLength(r, r.ContentLength+int64(g.growth))
	}
	return nil
}

// A checkedBody is a body that holds back each JSON string until it has been checked,
// and steps aside once the body proves not to be JSON.
type checkedBody struct {
	io.ReadCloser
	scan    jsonScan
	limit   int64 // of one string
	request *http.Request
	held    int64 // of the request's memory, for buffer

	buffer  []byte
	checked int   // how much of buffer may be handed on
	growth  int   // what cleaning has added to the length
	err     error // what follows the checked bytes
	refused bool  // err is the filter's own
}

func newCheckedBody(f filter, r *http.Request, body io.ReadCloser) *checkedBody {
	return &checkedBody{ReadCloser: body, scan: jsonScan{filter: f, guessing: true}, limit: httpx.MaxBodyBytes(r), request: r}
}

// drop lets the buffer go.
func (g *checkedBody) drop() {
	httpx.Arrived(g.request, g.held)
	g.buffer, g.checked, g.held, g.scan.text = nil, 0, 0, nil
}

func (g *checkedBody) scanning() bool { return g.err == nil && !g.scan.notJSON }

func (g *checkedBody) Read(p []byte) (int, error) {
	for g.checked == 0 && g.scanning() {
		g.fill()
	}
	switch {
	case g.checked > 0:
		n := copy(p, g.buffer[:g.checked])
		if g.buffer, g.checked = g.buffer[n:], g.checked-n; len(g.buffer) == 0 && g.held > 2*leastRead {
			g.drop()
		}
		return n, nil
	case g.err != nil:
		return 0, g.err
	default:
		return g.ReadCloser.Read(p)
	}
}

const leastRead = 2 << 10

// fill reads once, and checks what it can.
func (g *checkedBody) fill() {
	if cap(g.buffer)-len(g.buffer) < leastRead {
		size := int64(len(g.buffer)+leastRead) + min(int64(len(g.buffer)+leastRead), max(g.limit-int64(len(g.buffer)-g.checked), 0))
		if size > g.held {
			if err := httpx.Take(g.request, size-g.held); err != nil {
				g.err, g.refused = err, true
				return
			}
			g.held = size
		}
		g.buffer = append(make([]byte, 0, size), g.buffer...)
	}
	n, err := g.ReadCloser.Read(g.buffer[len(g.buffer):cap(g.buffer)])
	g.buffer, g.err = g.buffer[:len(g.buffer)+n], err

	fresh := g.buffer[g.checked:]
	done, err := g.scan.scan(fresh, g.err != nil)
	if err == nil && int64(len(fresh)-done) > g.limit {
		err = httpx.TooLarge(g.limit)
	}
	if err != nil {
		g.err, g.refused = err, true
		return
	}
	if len(g.scan.edits) > 0 {
		edited := applyEdits(fresh, g.scan.edits)
		growth := len(edited) - len(fresh)
		g.buffer, g.scan.edits = append(g.buffer[:g.checked], edited...), nil
		done, g.growth = done+growth, g.growth+growth
	}
	g.checked += done
}

// refuseJSON checks as much of content as is JSON, and keeps none of it.
func (f filter) refuseJSON(r *http.Request, content io.Reader) error {
	g := newCheckedBody(f.refusing(), r, io.NopCloser(content))
	defer g.drop()
	for g.scanning() {
		g.fill()
		g.buffer, g.checked = g.buffer[g.checked:], 0
	}
	if g.refused {
		return g.err
	}
	return nil
}
