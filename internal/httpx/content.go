package httpx

import (
	"bytes"
	"mime"
	"net/http"
	"strings"
)

// A Kind is a sort of body.
type Kind int

// The kinds.
const (
	Other     Kind = iota // of another type or of none; it may be a stream
	JSON                  // application/json, text/json, and any +json
	Form                  // application/x-www-form-urlencoded
	Multipart             // any multipart type
)

// KindOf classifies r's Content-Type. It ignores letter case, spaces and whatever
// follows the type, well formed or not, because some frameworks do.
func KindOf(r *http.Request) Kind { return kindOf(r.Header.Get("Content-Type")) }

func kindOf(contentType string) Kind {
	mediaType := strings.TrimSpace(contentType)
	if end := strings.IndexAny(mediaType, ";, \t"); end >= 0 {
		mediaType = mediaType[:end]
	}
	switch mediaType = strings.ToLower(mediaType); {
	case strings.HasSuffix(mediaType, "/json"), strings.HasSuffix(mediaType, "+json"), strings.HasSuffix(mediaType, "/x-json"):
		return JSON
	case mediaType == "application/x-www-form-urlencoded":
		return Form
	case strings.HasPrefix(mediaType, "multipart/"):
		return Multipart
	}
	return Other
}

// Boundary returns that of r's multipart body, or "".
func Boundary(r *http.Request) string {
	_, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	return params["boundary"]
}

// TrimBOM drops a UTF-8 byte order mark.
func TrimBOM(body []byte) []byte { return bytes.TrimPrefix(body, []byte("\uFEFF")) }

// IsSafe reports whether a method only reads.
func IsSafe(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions || method == http.MethodTrace
}
