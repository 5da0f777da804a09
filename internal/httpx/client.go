package httpx

import (
	"context"
	"mime/multipart"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/weft/weft"
)

// Describe returns what a caller keeps of r.
func Describe(r *http.Request) *weft.Request {
	return &weft.Request{Method: r.Method, Path: r.URL.Path, Query: r.URL.RawQuery, UserAgent: r.Header.Get("User-Agent")}
}

// WithClient gives ctx's caller the address and the request that it lacks outside a stack.
func WithClient(ctx context.Context, r *http.Request) context.Context {
	caller := weft.CallerFrom(ctx)
	if caller.Addr.IsValid() && caller.Request != nil {
		return ctx
	}
	if !caller.Addr.IsValid() {
		caller.Addr = parseAddr(r.RemoteAddr)
	}
	if caller.Request == nil {
		caller.Request = Describe(r)
	}
	return weft.WithCaller(ctx, caller)
}

// SentURL returns the URL as the client sent it, with any prefix that a router has stripped from
// r.URL.
func SentURL(r *http.Request) *url.URL {
	if sent, err := url.ParseRequestURI(r.RequestURI); err == nil {
		return sent
	}
	return r.URL
}

// parseAddr takes an address with or without a port, and returns the zero Addr for anything else.
func parseAddr(text string) netip.Addr {
	withPort, err := netip.ParseAddrPort(text)
	addr := withPort.Addr()
	if err != nil {
		addr, _ = netip.ParseAddr(strings.Trim(text, "[]"))
	}
	return addr.Unmap().WithZone("")
}

// HandBack ends the use of a request's copy. It gives the original the pattern that a router has set,
// by which outer middleware names its spans. It deletes the temporary files of a form that was parsed
// on the copy, since the server deletes only the original's.
func HandBack(copied, original *http.Request, inherited *multipart.Form) {
	From(copied.Context()).notePattern(copied)
	if copied.Pattern != original.Pattern {
		original.Pattern = copied.Pattern
	}
	if form := copied.MultipartForm; form != nil && form != inherited {
		_ = form.RemoveAll()
	}
}
