package httpx

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// RequestIDHeader carries a request's id in both directions.
const RequestIDHeader = "X-Request-Id"

const maxRequestID = 64

// RequestID returns the client's id if that is fit for any log or header, and else a new one.
func RequestID(id string) string {
	if id != "" && len(id) <= maxRequestID && !strings.ContainsFunc(id, NotPlain) && id[0] != '-' {
		return id
	}
	return fmt.Sprintf("%016x%08x", rand.Uint64(), rand.Uint32())
}

// NotPlain reports a rune that is no ASCII letter or digit, "-", "_" or ".".
func NotPlain(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_' && r != '.'
}
