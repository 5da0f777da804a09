package console

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/console/internal/lang"
	"github.com/weft/weft/internal/httpx"
)

var (
	//go:embed assets/console.css
	stylesheet []byte

	// The stylesheet is inline, and allowed by its hash. Browsers hash it with LF.
	style     = bytes.ReplaceAll(stylesheet, []byte("\r"), nil)
	styleHash = sha256.Sum256(style)
	policy    = "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(styleHash[:]) +
		"'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

func protect(h http.Header) {
	h.Set("Content-Security-Policy", policy)
	h.Set("Cache-Control", "no-store")
	h.Set("X-Frame-Options", "DENY")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Referrer-Policy", "same-origin") // with no-referrer, a form's Origin would be null
}

const typeHTML = "text/html; charset=utf-8"

func (c *console) languageOf(r *http.Request) *lang.Language {
	return c.languages.For(r.Header.Get("Accept-Language"))
}

// render shows errors in full, except for the service's faults to a tenant's operator.
func (c *console) render(v *visit, data any, err error) {
	if v.confined && httpx.StatusOf(err) >= http.StatusInternalServerError {
		c.app.Logger().ErrorContext(v.r.Context(), "weft: the console has failed a tenant's operator", "error", err)
		err = weft.Errorf(weft.CodeOf(err), "the service has failed; try again later")
	}
	if httpx.StatusOf(err) == http.StatusUnauthorized {
		httpx.Challenge(v.w.Header(), v.r)
	}
	write := c.writePage
	if v.json {
		write = c.writeJSON
	}
	if err := write(v, data, err); err != nil {
		c.app.Logger().ErrorContext(v.r.Context(), "weft: the console cannot render a page", "page", v.page.Name, "error", err)
		c.refuse(v.w, v.r, http.StatusInternalServerError)
	}
}

func (c *console) writeJSON(v *visit, data any, err error) error {
	if err != nil {
		data = struct {
			Code    weft.Code `json:"code"`
			Error   string    `json:"error"`
			Partial any       `json:"partial,omitempty"` // such as the backlog, while the records cannot be read
		}{weft.CodeOf(err), errorText(err), data}
	} else if _, acted := data.(result); !acted {
		s := v.page.Scope
		if !v.confined {
			s = s.over(v.covered, c.Node)
		}
		data = scoped{s, data}
	}
	return httpx.WriteJSON(v.w, httpx.StatusOf(err), httpx.TypeJSON, data)
}

// scoped is a page's data, which is a struct, with the member "scope" before its own.
type scoped struct {
	scope scope
	data  any
}

func (s scoped) MarshalJSON() ([]byte, error) {
	first, scopeErr := json.Marshal(s.scope)
	rest, dataErr := json.Marshal(s.data)
	return fmt.Appendf(nil, `{"scope":%s,%s`, first, bytes.TrimPrefix(rest, []byte("{"))), errors.Join(scopeErr, dataErr)
}

func (c *console) writePage(v *visit, data any, err error) error {
	caller := weft.CallerFrom(v.r.Context())
	f := frame{
		App: c.app.Name(), Node: c.Node, Operator: cmp.Or(caller.Name, caller.User), Now: time.Now(),
		Root: v.root, Pages: v.menu(), Page: v.page, Query: v.query, Covered: v.covered, language: c.languageOf(v.r),
		MayAct: v.mayAct, Confined: v.confined, Error: errorText(err), Data: data,
	}
	if n := v.takeNotice(); !v.confined {
		f.Notice, f.ActedOn, f.Error = outcomes[n.Done], n.Node, strings.TrimSpace(n.Error+"\n"+f.Error)
	}
	parts := []string{"top", v.page.Name, "bottom"}
	if data == nil {
		parts = []string{"top", "bottom"}
	}
	var body bytes.Buffer
	for _, part := range parts {
		if err := c.templates[f.language].ExecuteTemplate(&body, part, f); err != nil {
			return err
		}
	}
	v.w.Header().Set("Content-Type", typeHTML)
	v.w.WriteHeader(httpx.StatusOf(err))
	_, _ = body.WriteTo(v.w) // it fails only if the client has gone
	return nil
}
