package xss

import (
	"net/http"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
)

var errCharset = &httpx.Refusal{Code: weft.Invalid, Status: http.StatusUnsupportedMediaType, Message: httpx.MsgNotUTF8, Field: "Content-Type"}

// checkEncoding refuses a body, or a part of one, that its handler might decode
// into something that the filter has not seen.
func checkEncoding(h http.Header, kind httpx.Kind) error {
	for _, name := range [...]string{"Content-Encoding", "Content-Transfer-Encoding"} {
		for _, coding := range h[name] {
			switch strings.ToLower(strings.TrimSpace(coding)) {
			case "", "identity", "7bit", "8bit", "binary":
			default:
				return &httpx.Refusal{Code: weft.Invalid, Status: http.StatusUnsupportedMediaType, Message: httpx.MsgEncoded, Field: name}
			}
		}
	}
	// Not mime.ParseMediaType: one malformed parameter would hide the others.
	for parameter := range strings.SplitSeq(h.Get("Content-Type"), ";") {
		name, charset, _ := strings.Cut(parameter, "=")
		if strings.EqualFold(strings.Trim(name, " \t*"), "charset") && !isReadable(charset, kind) {
			return errCharset
		}
	}
	return nil
}

func isReadable(charset string, kind httpx.Kind) bool {
	switch charset = strings.ToLower(strings.Trim(charset, " \t\"'")); charset {
	case "", "utf-8", "utf8", "us-ascii", "ascii", "iso-8859-1", "latin1", "windows-1252":
		return true
	}
	// A file may be in GBK or the like, where markup is still spelt in ASCII.
	return kind == httpx.Other && !strings.HasPrefix(charset, "utf")
}

// isWide reports whether JSON is in UTF-16 or UTF-32, with a BOM or without.
func isWide(body []byte) bool {
	return len(body) >= 2 && (body[0] == 0 || body[1] == 0 || body[0] >= 0xfe)
}
