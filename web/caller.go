package web

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
)

const (
	requestIDHeader = "X-Request-Id"
	maxRequestID    = 64
)

// callerOf keeps what outer middleware has said of the caller.
func (e *Edge) callerOf(r *http.Request) weft.Caller {
	c := weft.CallerFrom(r.Context())
	if !c.Addr.IsValid() {
		c.Addr = e.proxies.client(r)
	}
	if c.RequestID == "" {
		c.RequestID = requestID(r)
	}
	c.Request = httpx.Describe(r)
	return c
}

// requestID takes the client's only if it is fit for any log or header.
func requestID(r *http.Request) string {
	if id := r.Header.Get(requestIDHeader); id != "" && len(id) <= maxRequestID && !strings.ContainsFunc(id, notPlain) && id[0] != '-' {
		return id
	}
	return fmt.Sprintf("%016x%08x", rand.Uint64(), rand.Uint32())
}

func notPlain(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_' && r != '.'
}
