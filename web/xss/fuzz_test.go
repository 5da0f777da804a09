package xss_test

import (
	"encoding/json"
	"io"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/weft/weft/internal/markup"
	"github.com/weft/weft/web/xss"
)

// marker is a policy whose work is easy to predict.
type marker struct{}

func (marker) Sanitize(html string) string { return "cleaned " + url.QueryEscape(html) }

var (
	checkAll = xss.Config{CheckPasswords: true}
	markAll  = xss.Config{CheckPasswords: true, Clean: []string{"/**"}, Policy: marker{}}
)

func isActive(text string) bool { return markup.Active([]byte(text)) }

func marked(text string) string {
	if isActive(text) {
		return marker{}.Sanitize(text)
	}
	return text
}

// jsonStrings returns the strings and keys that encoding/json reads before any error.
func jsonStrings(body string) (all []string) {
	decoder := json.NewDecoder(strings.NewReader(body))
	decoder.UseNumber()
	for {
		token, err := decoder.Token()
		if err != nil {
			return all
		}
		if text, ok := token.(string); ok {
			all = append(all, text)
		}
	}
}

func FuzzJSONIsReadAsEncodingJSONReadsIt(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,{"b":"\u003cscript>\ud83d\ude00\ud83d\u0041\/\b\f\n\r\t\\\""}],"c":"1<2"}`,
		`{"<script>":null}`, `1 true "java\nscript:x()"`, `["\\","<svg>",-1.5E+3]`, `{"a":"\u00`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		body = strings.ToValidUTF8(body, "?")
		texts, valid := jsonStrings(body), json.Valid([]byte(body))
		active := slices.ContainsFunc(texts, isActive)
		for _, contentType := range []string{typeJSON, "application/octet-stream"} {
			byteByByte := func(c xss.Config) outcome {
				r := chunked(post(contentType, body))
				r.Body = io.NopCloser(iotest.OneByteReader(r.Body))
				return send(t, c, r)
			}
			o := byteByByte(checkAll)
			if passed := o.status == 200; passed && (active || o.body != body) || !passed && valid && !active {
				t.Fatalf("%s: active is %v, but got %+v", contentType, active, o)
			}
			if o = byteByByte(markAll); valid && o.status == 200 {
				if !json.Valid([]byte(o.body)) ||
					!slices.EqualFunc(texts, jsonStrings(o.body), func(sent, got string) bool { return got == marked(sent) }) {
					t.Fatalf("%s: cleaned to %q", contentType, o.body)
				}
			}
		}
	})
}

func FuzzAQueryIsReadAsNetURLReadsIt(f *testing.F) {
	for _, seed := range []string{"a=1&a=%3Cimg+onerror=x%3e&&b", "%3Csvg%3E", "a=%3", "a=1;b=<svg>"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, query string) {
		run := func(c xss.Config) outcome {
			r := get("/")
			r.URL.RawQuery = query
			return send(t, c, r)
		}
		want, err := url.ParseQuery(query)
		active := false
		for name, values := range want {
			active = active || isActive(name) || slices.ContainsFunc(values, isActive)
			for i := range values {
				values[i] = marked(values[i])
			}
		}
		if o := run(checkAll); o.reached && (active || o.query != query) || !o.reached && err == nil && !active || isActive(o.Msg) {
			t.Fatalf("active is %v, but got %+v", active, o)
		}
		if o := run(markAll); err == nil && o.reached {
			if got, _ := url.ParseQuery(o.query); got.Encode() != want.Encode() {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
	})
}

func FuzzMultipartIsCleanedInPlace(f *testing.F) {
	f.Add(part("name=a", script) + part("name=f; filename=x", script) + part("name=a", "<svg>") + lastPart)
	f.Add("\n--XX \nContent-Disposition: form-data;\n name=a\n\n<svg>\n--XX\n\n\n--XX--")
	f.Fuzz(func(t *testing.T, body string) {
		sent, o := post(typeMultipart, body), send(t, markAll, post(typeMultipart, body))
		if !o.reached || sent.ParseMultipartForm(1<<30) != nil {
			return
		}
		got := post(typeMultipart, o.body)
		if err := got.ParseMultipartForm(1 << 30); err != nil {
			t.Fatalf("cleaned to %q: %v", o.body, err)
		}
		for name, values := range sent.PostForm {
			if !slices.EqualFunc(values, got.PostForm[name], func(sent, got string) bool { return got == marked(sent) }) {
				t.Fatalf("%s: %q became %q", name, values, got.PostForm[name])
			}
		}
	})
}
