package xss

import (
	"bufio"
	"bytes"
	"io"
	"mime/multipart"
	"net/http"

	"github.com/weft/weft/internal/httpx"
)

// multipartBody spools the body, so that no handler stores a file and then meets
// a field that is refused.
func (f filter) multipartBody(r *http.Request) (release func(), err error) {
	content, release, err := httpx.Spool(r)
	if err != nil || content.Size() == 0 {
		return release, err
	}
	limit := httpx.MaxBodyBytes(r)
	// A multipart reader skips the preamble, and a JSON decoder reads nothing else.
	if err := f.refuseJSON(r, io.NewSectionReader(content, 0, content.Size())); err != nil {
		return release, err
	}
	scan := multipartScan{filter: f, request: r, boundary: httpx.Boundary(r), limit: limit}
	if err := scan.parts(content); err != nil {
		return release, httpx.ReadError(err)
	}
	if len(scan.edits) > 0 {
		body, length := editedContent(content, scan.edits)
		r.Body = io.NopCloser(body)
		httpx.SetLength(r, length)
	}
	return release, nil
}

type multipartScan struct {
	filter
	request     *http.Request
	boundary    string
	limit, read int64 // of all text fields together
	edits       []edit
}

func (s *multipartScan) parts(body *io.SectionReader) error {
	lines := &lineReader{source: bufio.NewReaderSize(body, int(min(body.Size(), 32<<10)))}
	var content io.Reader = lines.source
	if s.policy != nil { // only edits need offsets
		content = lines
	}
	for part, err := range httpx.Parts(content, s.boundary) {
		if err != nil {
			return err
		}
		if err := s.part(part, lines.offset); err != nil {
			return err
		}
	}
	return nil
}

// part checks a part whose content begins at start.
func (s *multipartScan) part(part *multipart.Part, start int) error {
	field := httpx.FieldOf(part)
	name := []byte(field.Name)
	for _, spelling := range [...]string{field.FileName, part.FileName()} { // with its directory and without
		if _, _, err := s.refusing().field(name, []byte(spelling)); err != nil {
			return err
		}
	}
	if field.IsFile || s.exempts(name) {
		return nil
	}
	if err := checkEncoding(http.Header(part.Header), httpx.Multipart); err != nil {
		return err
	}
	sent, err := httpx.ReadUpTo(s.request, part, -1, s.limit-s.read+1)
	if err != nil {
		return err
	}
	if s.read += int64(len(sent)); s.read > s.limit {
		return httpx.TooLarge(s.limit)
	}
	value, err := s.value(name, sent, field.IsJSON)
	switch {
	case err != nil || bytes.Equal(value, sent):
		httpx.GiveBack(s.request, sent)
		return err
	case bytes.Contains(value, []byte("--"+s.boundary)): // a Policy may decode character references
		return refusal(string(name))
	}
	s.edits = append(s.edits, edit{start, start + len(sent), value})
	return nil
}

// value returns a field's value as the handler is to see it.
func (s *multipartScan) value(name, value []byte, isJSON bool) ([]byte, error) {
	f := s.filter
	if isJSON {
		scan := jsonScan{filter: f, open: []container{{object: true, key: name}}}
		cleaned, err := scan.whole(value)
		if err != nil {
			return nil, err
		}
		value, f = cleaned, f.refusing() // it can still be read as text
	}
	cleaned, dirty, err := f.field(name, value)
	if dirty {
		value = []byte(cleaned)
	}
	return value, err
}

// A lineReader hands on at most one line at a time. A multipart.Reader thus takes
// nothing past the blank line that ends a part's header, and offset is then where
// the content begins.
type lineReader struct {
	source *bufio.Reader
	offset int
}

func (l *lineReader) Read(p []byte) (int, error) {
	if _, err := l.source.Peek(1); err != nil {
		return 0, err
	}
	line, _ := l.source.Peek(min(len(p), l.source.Buffered()))
	if end := bytes.IndexByte(line, '\n'); end >= 0 {
		line = line[:end+1]
	}
	l.offset += len(line)
	return l.source.Discard(copy(p, line))
}

// editedContent is applyEdits for content that is not in memory.
func editedContent(content *io.SectionReader, edits []edit) (edited io.Reader, length int64) {
	var pieces []io.Reader
	kept, length := int64(0), content.Size()
	for _, e := range edits {
		pieces = append(pieces, io.NewSectionReader(content, kept, int64(e.start)-kept), bytes.NewReader(e.text))
		kept, length = int64(e.end), length+int64(len(e.text)-(e.end-e.start))
	}
	return io.MultiReader(append(pieces, io.NewSectionReader(content, kept, content.Size()-kept))...), length
}
