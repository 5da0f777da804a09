package web

import (
	"net/http"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
)

// callerOf keeps what outer middleware has said of the caller.
func (e *Edge) callerOf(r *http.Request) weft.Caller {
	c := weft.CallerFrom(r.Context())
	if !c.Addr.IsValid() {
		c.Addr = e.proxies.Client(r.RemoteAddr, r.Header[e.proxies.Header()])
	}
	if c.RequestID == "" {
		c.RequestID = httpx.RequestID(r.Header.Get(httpx.RequestIDHeader))
	}
	c.Request = httpx.Describe(r)
	return c
}
