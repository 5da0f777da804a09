package httpx

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// Proxies are the peers that may say who the client is.
type Proxies struct {
	ranges []netip.Prefix
	unix   bool
	header string
}

// ParseProxies checks and compiles the settings TrustedProxies and ProxyHeader.
func ParseProxies(trusted []string, header string) (p Proxies, errs error) {
	p.header = http.CanonicalHeaderKey(cmp.Or(strings.TrimSpace(header), "X-Forwarded-For"))
	if header != "" && len(trusted) == 0 {
		errs = errors.New("ProxyHeader is set, but no proxy is trusted; list them in TrustedProxies")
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
			errs = errors.Join(errs, fmt.Errorf("trusted proxy %q is not an address; give one such as 10.0.0.1 or 10.0.0.0/8", text))
		}
	}
	return p, errs
}

func (p *Proxies) trusts(addr netip.Addr) bool {
	if !addr.IsValid() {
		return p.unix
	}
	return slices.ContainsFunc(p.ranges, func(r netip.Prefix) bool { return r.Contains(addr) })
}

// Header returns the name of the header in which they say it.
func (p *Proxies) Header() string { return p.header }

// Client returns the client's address. It goes from the peer leftwards through the header, for as long
// as a trusted proxy names the next hop. All that is further left is the client's own text.
func (p *Proxies) Client(peer string, header []string) netip.Addr {
	addr := parseAddr(peer)
	for _, line := range slices.Backward(header) {
		for line != "" {
			if !p.trusts(addr) {
				return addr
			}
			var hop string
			if line, hop = cutLast(line, ','); hop == "" {
				continue
			}
			if p.header == "Forwarded" {
				hop = forwardedFor(hop)
			}
			next := parseAddr(hop)
			if !next.IsValid() {
				return addr
			}
			addr = next
		}
	}
	return addr
}

// cutLast cuts at the last separator that is outside quotes. It reads from the right, so
// that a quote which the client has left open hides nothing that a proxy has added.
func cutLast(list string, separator byte) (before, last string) {
	quoted := false
	for i := len(list) - 1; i >= 0; i-- {
		switch {
		case list[i] == '"' && (!quoted || i == 0 || list[i-1] != '\\'):
			quoted = !quoted
		case list[i] == separator && !quoted:
			return list[:i], strings.TrimSpace(list[i+1:])
		}
	}
	return "", strings.TrimSpace(list)
}

// forwardedFor returns the "for" of an element of RFC 7239's header, without a port that is hidden.
func forwardedFor(element string) string {
	for element != "" {
		var pair string
		element, pair = cutLast(element, ';')
		if name, value, _ := strings.Cut(pair, "="); strings.EqualFold(name, "for") {
			addr, _, _ := strings.Cut(strings.Trim(value, `"`), ":_")
			return addr
		}
	}
	return ""
}
