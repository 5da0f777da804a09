package web

import (
	"crypto/sha256"
	"hash"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/fields"
	"github.com/weft/weft/internal/httpx"
)

// fingerprintOf returns a digest of what r asks for. Unless it fails, call
// release once the handler has returned.
func fingerprintOf(r *http.Request) (_ string, release func(), _ error) {
	kind := httpx.KindOf(r)
	if kind == httpx.JSON || kind == httpx.Form {
		if _, err := httpx.Body(r); err != nil {
			return "", nil, err
		}
	}
	body, release, err := httpx.Spool(r)
	if err != nil {
		return "", nil, err
	}
	query := r.URL.RawQuery
	if values, err := url.ParseQuery(query); err == nil {
		query = values.Encode()
	}
	// The host is left out, since a balancer may rewrite it for each node.
	sum := sha256.New()
	writeTexts(sum, r.Method, httpx.SentURL(r).EscapedPath(), r.URL.EscapedPath(), query, r.Header.Get("Content-Range"))
	if form := parsedForm(r); form != "" {
		writeTexts(sum, form)
	} else if kind != httpx.Multipart || !writeParts(sum, io.NewSectionReader(body, 0, body.Size()), httpx.Boundary(r)) {
		// io.Copy would take 32 KB for the smallest body.
		if _, err := io.CopyBuffer(sum, body, make([]byte, min(body.Size()+1, 32<<10))); err != nil {
			release()
			return "", nil, err
		}
	}
	return string(sum.Sum(nil)), release, nil
}

// parsedForm stands in for a body that earlier middleware has used up, as one that
// looks for a CSRF token does. Different forms would otherwise all look empty.
func parsedForm(r *http.Request) string {
	if len(r.PostForm) == 0 && r.MultipartForm == nil {
		return ""
	}
	sum := sha256.New()
	writeTexts(sum, r.PostForm.Encode())
	if r.MultipartForm != nil {
		for _, name := range slices.Sorted(maps.Keys(r.MultipartForm.File)) {
			for _, upload := range r.MultipartForm.File[name] {
				writeTexts(sum, name, upload.Filename)
				if file, err := upload.Open(); err == nil { // if not, the handler fails too
					_ = writeDigest(sum, file)
					_ = file.Close()
				}
			}
		}
	}
	return string(sum.Sum(nil))
}

// writeParts leaves out the boundary, which is new each time a form is sent. It
// reports whether the body is well formed.
func writeParts(sum hash.Hash, body io.Reader, boundary string) bool {
	for part, err := range httpx.Parts(body, boundary) {
		if err != nil {
			return false
		}
		writeTexts(sum, url.Values(part.Header).Encode())
		if writeDigest(sum, part) != nil {
			return false
		}
	}
	return true
}

func writeDigest(sum hash.Hash, content io.Reader) error {
	inner := sha256.New()
	_, err := io.CopyBuffer(inner, content, make([]byte, 4<<10))
	sum.Write(inner.Sum(nil))
	return err
}

// writeTexts puts a length before each text, so that no two lists read alike.
func writeTexts(sum hash.Hash, texts ...string) {
	var buf []byte
	for _, text := range texts {
		buf = fields.Append(buf, text)
	}
	sum.Write(buf)
}

// anonymousDigest tells apart the clients behind one address. It is empty for a user.
func anonymousDigest(r *http.Request) string {
	if weft.CallerFrom(r.Context()).User != "" {
		return ""
	}
	sum := sha256.New()
	for _, name := range [...]string{"Authorization", "Cookie", "X-Api-Key", "User-Agent"} {
		writeTexts(sum, strings.Join(r.Header[name], "\n"))
	}
	return string(sum.Sum(nil))
}
