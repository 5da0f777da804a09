package xss

import (
	"bytes"
	"cmp"
	"net/http"
	"net/url"

	"github.com/weft/weft/internal/httpx"
)

// request checks all of r, and cleans it in place. If release is not nil, it is
// to be called after the handler, or after the error.
func (f filter) request(r *http.Request) (release func(), err error) {
	if err := cmp.Or(f.query(r), f.parsedForms(r)); err != nil {
		return nil, err
	}
	if !httpx.HasBody(r) || r.MultipartForm != nil {
		return nil, nil
	}
	kind := httpx.KindOf(r)
	if err := checkEncoding(r.Header, kind); err != nil {
		return nil, err
	}
	switch kind {
	case httpx.JSON:
		return nil, replaceBody(r, f.jsonBody)
	case httpx.Form:
		return nil, replaceBody(r, f.formBody)
	case httpx.Multipart:
		return f.multipartBody(r)
	default:
		return nil, f.otherBody(r)
	}
}

func (f filter) query(r *http.Request) error {
	query, err := f.form([]byte(r.URL.RawQuery))
	if err == nil && string(query) != r.URL.RawQuery {
		cleaned := *r.URL
		cleaned.RawQuery = string(query)
		r.URL, r.RequestURI = &cleaned, cleaned.RequestURI()
	}
	return err
}

// parsedForms checks what earlier middleware has already taken out of the body.
func (f filter) parsedForms(r *http.Request) error {
	if form := r.MultipartForm; form != nil {
		for name, files := range form.File {
			for _, file := range files {
				if _, _, err := f.refusing().field([]byte(name), []byte(file.Filename)); err != nil {
					return err
				}
			}
		}
		if err := f.values(form.Value); err != nil {
			return err
		}
	}
	return cmp.Or(f.values(r.Form), f.values(r.PostForm))
}

func (f filter) values(form url.Values) error {
	for name, values := range form {
		for i, value := range values {
			cleaned, dirty, err := f.field([]byte(name), []byte(value))
			if err != nil {
				return err
			}
			if dirty {
				values[i] = cleaned
			}
		}
	}
	return nil
}

// replaceBody gives r what apply makes of its body, if that differs.
func replaceBody(r *http.Request, apply func([]byte) ([]byte, error)) error {
	sent, err := httpx.Body(r)
	if err != nil {
		return err
	}
	body, err := apply(sent)
	if err == nil && !bytes.Equal(body, sent) {
		httpx.SetBody(r, body)
	}
	return err
}

func (f filter) jsonBody(body []byte) ([]byte, error) {
	if isWide(body) {
		return nil, errCharset
	}
	scan := jsonScan{filter: f}
	return scan.whole(body)
}

// formBody reads the body both ways, since curl -d and jQuery label JSON as a form.
func (f filter) formBody(body []byte) ([]byte, error) {
	scan := jsonScan{filter: f, guessing: true}
	body, err := scan.whole(body)
	if err != nil {
		return nil, err
	}
	if scan.sawValue {
		f = f.refusing() // cleaning it as a form would break it as JSON
	}
	return f.form(body)
}
