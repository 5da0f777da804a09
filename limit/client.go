package limit

import (
	"context"
	"encoding/binary"
	"errors"
	"net/netip"
	"strconv"

	"github.com/weft/weft"
	"github.com/weft/weft/auth"
)

var errNoTenant = &weft.Error{Code: weft.Forbidden, Cause: errors.New("limit: by=tenant, and the caller has none; set Caller.Tenant")}

var errNoAddress = errors.New("limit: by=ip, and the caller has no address; serve the request through package web, or set Caller.Addr")

func (l *Limiter) appendClient(ctx context.Context, buf []byte, keyed bool) ([]byte, error) {
	if tenant := weft.Tenant(ctx); l.rule.By == Tenant && tenant != "" {
		return appendLength(append(buf, tenant...), len(tenant)), nil
	}
	caller, start := weft.CallerFrom(ctx), len(buf)
	switch {
	case l.rule.By == User && caller.User != "":
		buf = append(buf, caller.User...)
	case l.rule.By == IP && caller.Addr.IsValid():
		buf = network(caller.Addr).AppendTo(buf)
	case caller.System:
	case l.rule.By == User, l.rule.By == Tenant && caller.User == "":
		return nil, auth.ErrUnauthenticated
	case l.rule.By == Tenant:
		return nil, errNoTenant
	default:
		return nil, errNoAddress
	}
	buf = appendLength(buf, len(buf)-start)
	if !keyed && l.rule.By == IP {
		caller.Tenant = "" // an address is the same in all
	}
	return appendLength(append(buf, caller.Tenant...), len(caller.Tenant)), nil
}

// appendLength appends the length of the text before it, so that different subjects never have the
// same bytes.
func appendLength(buf []byte, n int) []byte {
	if buf = append(buf, ':'); n == 0 {
		return buf
	}
	return strconv.AppendInt(buf, int64(n), 10)
}

// network returns what one subscriber has: the /64 of an IPv6 address, unless many share that.
func network(addr netip.Addr) netip.Addr {
	if addr = addr.Unmap(); addr.Is4() {
		return addr
	}
	switch b := addr.As16(); {
	case binary.BigEndian.Uint64(b[:]) == 0x0064_ff9b_0000_0000: // NAT64
		return netip.AddrFrom4([4]byte(b[12:]))
	case binary.BigEndian.Uint32(b[:]) == 0x2001_0000: // Teredo
		return netip.AddrFrom4([4]byte{^b[12], ^b[13], ^b[14], ^b[15]})
	case binary.BigEndian.Uint16(b[:]) == 0x2002: // 6to4
		return netip.AddrFrom4([4]byte(b[2:6]))
	case b[0] == 0 || addr.IsPrivate() || addr.IsLinkLocalUnicast(): // other translators, and a site's own hosts
		return addr.WithZone("")
	}
	return netip.PrefixFrom(addr, 64).Masked().Addr()
}
