package xss_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/weft/weft/web/xss"
)

// No shape of body should cost much more for each byte than another.
func BenchmarkAwkwardBodies(b *testing.B) {
	longKey := `{"` + strings.Repeat("a.", 75)
	for name, c := range map[string]struct{ start, repeated string }{
		"plain":             {"[", `"ab",`},
		"tags":              {"[", `"<a>",`},
		"references":        {"[", `"&",`},
		"lists of one key":  {longKey + `a":`, "[]"},
		"values of one key": {longKey + `pwd":`, `"javascript:("`},
	} {
		b.Run(name, func(b *testing.B) {
			body := c.start + strings.Repeat(c.repeated, 1<<20/len(c.repeated))
			h := filtered(b, xss.Config{}, func(http.ResponseWriter, *http.Request) {})
			b.SetBytes(int64(len(body)))
			for b.Loop() {
				h.ServeHTTP(httptest.NewRecorder(), post(typeJSON, body))
			}
		})
	}
}
