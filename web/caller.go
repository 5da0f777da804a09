package web

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"slices"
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
	c.Request = &weft.Request{Method: r.Method, Path: r.URL.Path, Query: r.URL.RawQuery, UserAgent: httpx.Header(r, "User-Agent")}
	return c
}

// requestID takes the client's only if it is fit for any log or header.
func requestID(r *http.Request) string {
	if id := httpx.Header(r, requestIDHeader); id != "" && len(id) <= maxRequestID && !strings.ContainsFunc(id, notPlain) && id[0] != '-' {
		return id
	}
	var random [12]byte
	binary.LittleEndian.PutUint64(random[:], rand.Uint64())
	binary.LittleEndian.PutUint32(random[8:], rand.Uint32())
	var text [2 * len(random)]byte
	hex.Encode(text[:], random[:])
	return string(text[:])
}

func notPlain(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_' && r != '.'
}

// proxies are the peers that may say who the client is.
type proxies struct {
	ranges []netip.Prefix
	unix   bool
	header string
}

func parseProxies(trusted []string, header string) (p proxies, errs error) {
	p.header = http.CanonicalHeaderKey(cmp.Or(strings.TrimSpace(header), "X-Forwarded-For"))
	if header != "" && len(trusted) == 0 {
		errs = errors.New("weft: web: ProxyHeader is set, but no proxy is trusted; list them in TrustedProxies")
	}
	for _, text := range trusted {
		text = strings.TrimSpace(text)
		if addr, err := netip.ParseAddr(text); err == nil {
			addr = addr.Unmap()
			p.ranges = append(p.ranges, netip.PrefixFrom(addr, addr.BitLen()))
		} else if prefix, err := netip.ParsePrefix(text); err == nil && !prefix.Addr().Is4In6() {
			p.ranges = append(p.ranges, prefix)
		} else if text == "unix" {
			p.unix = true
		} else {
			errs = errors.Join(errs, fmt.Errorf("weft: web: trusted proxy %q is not an address; give one such as 10.0.0.1 or 10.0.0.0/8", text))
		}
	}
	return p, errs
}

func (p *proxies) trusts(addr netip.Addr) bool {
	if !addr.IsValid() {
		return p.unix
	}
	return slices.ContainsFunc(p.ranges, func(r netip.Prefix) bool { return r.Contains(addr) })
}

// client goes from the peer leftwards while a trusted proxy vouches for the next
// hop. All that lies further left is the client's own text.
func (p *proxies) client(r *http.Request) netip.Addr {
	addr := parseAddr(r.RemoteAddr)
	for _, line := range slices.Backward(r.Header[p.header]) {
		for line != "" {
			if !p.trusts(addr) {
				return addr
			}
			comma := strings.LastIndexByte(line, ',')
			hop := line[comma+1:]
			line = line[:max(comma, 0)]
			if p.header == "Forwarded" {
				hop = forwardedFor(hop)
			}
			next := parseAddr(strings.TrimSpace(hop))
			if !next.IsValid() {
				return addr
			}
			addr = next
		}
	}
	return addr
}

// forwardedFor returns the "for" of an element of RFC 7239's header, but not
// one that lies within another parameter's quotes.
func forwardedFor(element string) (addr string) {
	quoted := false
	for pair := range strings.SplitSeq(element, ";") {
		if name, value, _ := strings.Cut(strings.TrimSpace(pair), "="); !quoted && strings.EqualFold(name, "for") {
			addr = strings.Trim(value, `"`)
		}
		quoted = quoted != (strings.Count(pair, `"`)%2 == 1)
	}
	return addr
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
