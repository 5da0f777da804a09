package web_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/web"
	"github.com/weft/weft/wefttest"
)

func refuseWith(t *testing.T, c web.Config, acceptLanguage string, err error) *httptest.ResponseRecorder {
	t.Helper()
	edge, newErr := web.New(wefttest.New(t), c)
	if newErr != nil {
		t.Fatal(newErr)
	}
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil)
	r.Header.Set("Accept-Language", acceptLanguage)
	edge.Wrap(web.Handle(func(*http.Request) (int, error) { return 0, err })).ServeHTTP(w, r)
	return w
}

func TestEveryRendererShowsAllFields(t *testing.T) {
	err := errors.Join(weft.BadField("name", "name is missing"), weft.BadField("tags[<b>]", "tags[<b>] is too long"))
	for _, renderer := range []web.Renderer{nil, web.Envelope{}, web.ProblemJSON{}, web.RuoYi{}} {
		body := refuseWith(t, web.Config{Renderer: renderer, Messages: web.Chinese()}, "", err).Body.String()
		for _, want := range []string{
			`"缺少 name; tags[?b?] is too long"`,
			`"field":"name","fields":[{"field":"name","message":"缺少 name"},{"field":"tags[?b?]","message":"tags[?b?] is too long"}]`,
		} {
			if !strings.Contains(body, want) {
				t.Errorf("%T gives %s, want it to have %s", renderer, body, want)
			}
		}
	}
}

func TestMessagesFollowAcceptLanguage(t *testing.T) {
	c := web.Config{Languages: map[string]map[string]string{"zh": web.Chinese(), "pt-BR": {"%s is missing": "falta %s"}}}
	for accept, want := range map[string]string{
		"":                        "name is missing",
		"zh-CN,zh;q=0.9,en;q=0.8": "缺少 name",
		"ZH_cn":                   "缺少 name",
		"en-GB, zh;q=0.1":         "name is missing",
		"fi, pt;q=0.5":            "falta name",
		"zh;q=0":                  "name is missing",
		"*":                       "name is missing",
		";;=":                     "name is missing",
	} {
		w := refuseWith(t, c, accept, weft.BadField("name", "name is missing"))
		if !strings.Contains(w.Body.String(), `"msg":"`+want+`"`) || w.Header().Get("Vary") != "Accept-Language" {
			t.Errorf("%q gets %s and the headers %v, want %q", accept, w.Body, w.Header(), want)
		}
	}
	if _, err := web.New(wefttest.New(t), web.Config{Languages: map[string]map[string]string{"中文": nil}}); err == nil {
		t.Error("a language without a tag is accepted")
	}
}
