package web

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"

	"github.com/weft/weft/audit"
	"github.com/weft/weft/internal/httpx"
	"github.com/weft/weft/internal/redact"
)

// These stand for what is not recorded.
const (
	upload     = "[upload]"
	unreadable = "[unreadable]"
)

// auditedBody describes r's body, and leaves all of it to the handler. If whole is
// set, a multipart body is spooled, since its fields may follow its files. Call
// release once the handler has returned.
func auditedBody(r *http.Request, whole bool) (args any, release func()) {
	release = func() {}
	kind := httpx.KindOf(r)
	switch {
	case r.MultipartForm != nil: // earlier middleware has used the body up
		return parsedFields(r.MultipartForm), release
	case !httpx.HasBody(r):
		return nil, release
	case kind == httpx.Other, r.Header.Get("Content-Encoding") != "":
		return upload, release
	case kind == httpx.Multipart && whole:
		content, remove, err := httpx.Spool(r)
		if err != nil { // the handler gets it when it reads
			return unreadable, release
		}
		return multipartFields(content, httpx.Boundary(r)), remove
	}
	switch head, err := peek(r, kind); {
	case err != nil:
		return unreadable, release
	case kind == httpx.Multipart:
		return multipartFields(bytes.NewReader(head), httpx.Boundary(r)), release
	case len(head) == 0 && len(r.PostForm) > 0: // used up, likewise
		return r.PostForm, release
	default:
		return jsonOrForm(head, kind, httpx.Fits(r)), release
	}
}

// peek returns all of JSON or a form, so that the secrets at its end are known too.
// Of a body that may be a stream, it returns the start.
func peek(r *http.Request, kind httpx.Kind) ([]byte, error) {
	if kind != httpx.Multipart && httpx.Fits(r) {
		return httpx.Body(r)
	}
	head, err := io.ReadAll(io.LimitReader(r.Body, maxAudited))
	r.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(head), r.Body), r.Body}
	return head, err
}

// mayBeUTF16 reports whether text may be UTF-16, in which no secret can be told.
func mayBeUTF16(text []byte) bool { return bytes.IndexByte(text, 0) >= 0 }

// jsonUpTo takes JSON that was cut if it has reached the limit.
func jsonUpTo(text []byte, limit int) any {
	if len(text) >= limit {
		return redact.Head(httpx.TrimBOM(text))
	}
	return json.RawMessage(httpx.TrimBOM(text))
}

func jsonOrForm(head []byte, kind httpx.Kind, whole bool) any {
	if mayBeUTF16(head) {
		return unreadable
	}
	// curl calls any body a form.
	if text := bytes.TrimSpace(httpx.TrimBOM(head)); kind == httpx.JSON || json.Valid(text) || bytes.ContainsAny(text[:min(len(text), 1)], `{["'`) {
		if whole {
			return json.RawMessage(text)
		}
		return jsonUpTo(head, maxAudited)
	}
	form, err := url.ParseQuery(string(head))
	if err != nil && len(form) == 0 {
		return unreadable
	}
	return form // as the handler gets it, without the pairs that are malformed
}

// multipartFields returns the fields up to any fault in the body.
func multipartFields(body io.Reader, boundary string) any {
	fields, room := map[string][]any{}, maxAudited
	for part, err := range httpx.Parts(body, boundary) {
		if err != nil || room <= 0 {
			break
		}
		field := httpx.FieldOf(part)
		value, size := fieldValue(field, part)
		fields[field.Name] = append(fields[field.Name], value)
		room -= len(field.Name) + size
	}
	if len(fields) == 0 {
		return unreadable
	}
	return fields
}

// fieldValue also returns how many bytes the value holds.
func fieldValue(field httpx.Field, content io.Reader) (value any, size int) {
	if field.IsFile || field.Name == "" && !field.IsJSON { // a text without a name may be a secret
		name := fileNamed(field.FileName)
		return name, len(name)
	}
	limit := audit.MaxDataBytes // no record holds more, and the fields that follow keep their room
	if field.IsJSON {
		limit = maxAudited // a secret that comes late may be repeated in the result
	}
	switch text, err := io.ReadAll(io.LimitReader(content, int64(limit))); {
	case err != nil, mayBeUTF16(text):
		return unreadable, 0
	case field.IsJSON:
		return jsonUpTo(text, limit), len(text)
	default:
		return string(text), len(text)
	}
}

func parsedFields(form *multipart.Form) map[string][]any {
	fields := map[string][]any{}
	for name, values := range form.Value {
		for _, value := range values {
			fields[name] = append(fields[name], value)
		}
	}
	for name, files := range form.File {
		for _, file := range files {
			fields[name] = append(fields[name], fileNamed(file.Filename))
		}
	}
	return fields
}

func fileNamed(name string) string {
	if name == "" {
		return upload
	}
	return fmt.Sprintf("[upload %s]", name)
}
