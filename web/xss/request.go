package xss

import (
	"bytes"
	"cmp"
	"net/http"
	"net/url"

	"github.com/weft/weft/internal/httpx"
)

// request judges all of r, and cleans it in place. If release is not nil, it is
// to be called after the handler, or after the error.
func (j judge) request(r *http.Request) (release func(), err error) {
	if err := cmp.Or(j.query(r), j.parsedForms(r)); err != nil {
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
		return nil, replaceBody(r, j.jsonBody)
	case httpx.Form:
		return nil, replaceBody(r, j.formBody)
	case httpx.Multipart:
		return j.multipartBody(r)
	default:
		return nil, j.otherBody(r)
	}
}

func (j judge) query(r *http.Request) error {
	query, err := j.form([]byte(r.URL.RawQuery))
	if err == nil && string(query) != r.URL.RawQuery {
		cleaned := *r.URL
		cleaned.RawQuery = string(query)
		r.URL, r.RequestURI = &cleaned, cleaned.RequestURI()
	}
	return err
}

// parsedForms judges what earlier middleware has already taken out of the body.
func (j judge) parsedForms(r *http.Request) error {
	if form := r.MultipartForm; form != nil {
		for name, files := range form.File {
			for _, file := range files {
				if _, _, err := j.refusing().field([]byte(name), []byte(file.Filename)); err != nil {
					return err
				}
			}
		}
		if err := j.values(form.Value); err != nil {
			return err
		}
	}
	return cmp.Or(j.values(r.Form), j.values(r.PostForm))
}

func (j judge) values(form url.Values) error {
	for name, values := range form {
		for i, value := range values {
			cleaned, dirty, err := j.field([]byte(name), []byte(value))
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

// replaceBody gives r what filter makes of its body, if that differs.
func replaceBody(r *http.Request, filter func([]byte) ([]byte, error)) error {
	sent, err := httpx.Body(r)
	if err != nil {
		return err
	}
	body, err := filter(sent)
	if err == nil && !bytes.Equal(body, sent) {
		httpx.SetBody(r, body)
	}
	return err
}

func (j judge) jsonBody(body []byte) ([]byte, error) {
	if isWide(body) {
		return nil, errCharset
	}
	scan := jsonScan{judge: j}
	return scan.whole(body)
}

// formBody reads the body both ways, since curl -d and jQuery label JSON as a form.
func (j judge) formBody(body []byte) ([]byte, error) {
	scan := jsonScan{judge: j, guessing: true}
	body, err := scan.whole(body)
	if err != nil {
		return nil, err
	}
	if scan.sawValue {
		j = j.refusing() // cleaning it as a form would break it as JSON
	}
	return j.form(body)
}
