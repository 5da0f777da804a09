package xss_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/weft/weft/web/xss"
)

// carriers returns the ways to send one field, as Content-Type and body.
func carriers(name, value string) [][2]string {
	escaped, _ := json.Marshal(map[string]string{name: value})
	var literal strings.Builder
	encoder := json.NewEncoder(&literal)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(map[string]string{name: value})
	return [][2]string{
		{typeJSON, string(escaped)},
		{typeJSON, literal.String()},
		{"text/plain", literal.String()},
		{typeForm, url.Values{name: {value}}.Encode()},
		{typeMultipart, part(`name="`+name+`"`, value) + lastPart},
	}
}

func wantPassed(t *testing.T, c xss.Config, name, value string) {
	t.Helper()
	for _, carrier := range carriers(name, value) {
		send(t, c, post(carrier[0], carrier[1])).wantBody(t, carrier[1])
	}
	query := url.Values{name: {value}}.Encode()
	if o := send(t, c, get("/?"+query)); o.query != query {
		t.Errorf("query %s: %+v", query, o)
	}
}

func wantRefused(t *testing.T, c xss.Config, name, value string) {
	t.Helper()
	for _, carrier := range carriers(name, value) {
		send(t, c, post(carrier[0], carrier[1])).wantRefused(t, 400, name)
	}
	send(t, c, get("/?"+url.Values{name: {value}}.Encode())).wantRefused(t, 400, name)
}

func TestOrdinaryTextPassesByteForByte(t *testing.T) {
	for _, c := range []xss.Config{{}, cleanAll} {
		for _, text := range []string{"", " 1<2 ", "O'Brien", "a&b", "List<String>", "Ann <ann@example.com>", "<b>你好</b>\r\n", `a\"b`} {
			wantPassed(t, c, "note", text)
		}
		body := "\uFEFF" + `{ "a":"1<2", "b":"3>2", "id":9007199254740993, "a":1.0e2 }`
		send(t, c, post(typeJSON, body)).wantBody(t, body)
	}
}

func TestActiveContentIsRefusedByField(t *testing.T) {
	for _, text := range []string{script, "你好<img src=x onerror=alert(1)", "java\tscript:alert(1)"} {
		wantRefused(t, xss.Config{}, "标题", text)
	}
	send(t, xss.Config{}, get("/?a=1&q=%zz%3cscript%3E")).wantRefused(t, 400, "q")
}

func TestPasswordsAndChosenFieldsAreExempt(t *testing.T) {
	for _, name := range []string{"password", "newPassword", "OLD_PWD", "password2", "password_confirmation", "user[password]", "client_secret", "新密码"} {
		wantPassed(t, xss.Config{}, name, script)
		wantRefused(t, xss.Config{CheckPasswords: true}, name, script)
	}
	wantRefused(t, xss.Config{}, "passwordHint", script)
	wantRefused(t, xss.Config{}, "compass", script)

	c := xss.Config{ExemptFields: []string{"template"}}
	wantPassed(t, c, "Template", script)
	body := `{"a":{"template":{"<script>":["<script>"]}}}`
	send(t, c, post(typeJSON, body)).wantBody(t, body)
	send(t, c, post(typeJSON, `{"template":["<script>"],"b":"<script>"}`)).wantRefused(t, 400, "b")
}

func TestTheFieldIsNamedByAnInertPath(t *testing.T) {
	for body, field := range map[string]string{
		`{"items":[{},[1,2],{"id":1,"title":"<script>"}]}`: "items[2].title",
		`[[0,"<script>"]]`:                                "[0][1]",
		`"<script>"`:                                      "$",
		`{"a":{"<script>":1}}`:                            "a.?script?",
		`{"javascript:x()":1}`:                            "javascript?x??",
		`{"a":"<script>","a":"ok"}`:                       "a",
		`{"password":"x"} {"b":"<script>"}`:               "b",
		`{"a":NaN,"b":"\q<script>"}`:                      "b",
		`{"` + strings.Repeat("名", 999) + `":"<script>"}`: strings.Repeat("名", 53) + "…",
	} {
		send(t, xss.Config{}, post(typeJSON, body)).wantRefused(t, 400, field)
	}
}

func TestNoSpellingOfABodySlipsPast(t *testing.T) {
	for _, contentType := range []string{
		"", typeJSON, "Application/JSON; Charset=\"UTF-8\"", "application/vnd.api+json", "application/json;;x",
		"application/json;charset=ISO-8859-1", "text/plain;charset=UTF-8", typeForm, typeMultipart,
	} {
		for _, start := range []string{"", "\uFEFF", strings.Repeat("\r\n", 9000), "null ", "{}"} {
			body := start + `{"a":"\u003Cscript\u003e"}`
			send(t, xss.Config{}, post(contentType, body)).wantRefused(t, 400, "a")
			send(t, xss.Config{}, chunked(post(contentType, body))).wantRefused(t, 400, "a")
		}
		send(t, xss.Config{}, post(contentType, "")).wantBody(t, "")
		send(t, xss.Config{}, chunked(post(contentType, ""))).wantBody(t, "")
	}
	send(t, xss.Config{}, post("image/png", `{"a":"<script>"}`)).wantRefused(t, 400, "a")
	send(t, xss.Config{}, post(typeForm, `{"password":"&a=<script>&"}`)).wantRefused(t, 400, "a")
}

func TestUnreadableBodiesAreRefused(t *testing.T) {
	zipped := post(typeJSON, "\x1f\x8b")
	zipped.Header.Set("Content-Encoding", "GZIP")
	for r, header := range map[*http.Request]string{
		zipped: "Content-Encoding",
		post("application/json; x; charset=utf-16", "{}"): "Content-Type",
		post(typeForm+"; charset=GBK", "a=1"):             "Content-Type",
		post("text/plain; charset=utf-7", "{}"):           "Content-Type",
		post(typeJSON, "\xff\xfe{\x00}\x00"):              "Content-Type",
		post(typeJSON, "{\x00}\x00"):                      "Content-Type",
		post(typeMultipart, part("name=a\r\nContent-Transfer-Encoding: quoted-printable", "=3Cscript>")+lastPart): "Content-Transfer-Encoding",
	} {
		if o := send(t, xss.Config{}, r); o.status != 415 || o.Field != header {
			t.Errorf("got %+v, want 415 for %s", o, header)
		}
	}
}

func TestHugeAndDeepBodiesAreRefused(t *testing.T) {
	huge := strings.Repeat("a", 5<<20)
	for _, carrier := range carriers("a", huge) {
		send(t, xss.Config{}, chunked(post(carrier[0], carrier[1]))).wantRefused(t, 413, "")
	}
	send(t, xss.Config{}, post(typeJSON, strings.Repeat("[", 10_001))).wantRefused(t, 400, "")
	deep := strings.Repeat("[", 10_000) + strings.Repeat("]", 10_000)
	send(t, xss.Config{}, post(typeJSON, deep)).wantBody(t, deep)
	send(t, xss.Config{}, post(typeMultipart, strings.Repeat(part("name=a", ""), 10_001)+lastPart)).wantRefused(t, 413, "")
}

func TestPathsChooseTheTreatment(t *testing.T) {
	c := xss.Config{Paths: []string{"/system/**"}, Except: []string{"/system/raw/**"}, Clean: []string{"/notice"}}
	const query = "a=x%3Cscript%3E"
	for path, want := range map[string]string{
		"/system/user": "", "/SYSTEM//user": "", "/system/raw/../user": "",
		"/system/raw/1": query, "/other": query, "/notice": "a=x%26lt%3Bscript%3E",
		"/NOTICE": "", "//notice": "", "/n%6ftice": "",
	} {
		if o := send(t, c, get(path+"?"+query)); o.query != want {
			t.Errorf("%s: got %+v, want %q", path, o, want)
		}
	}
}

func TestMistakenConfigIsAnError(t *testing.T) {
	for _, c := range []xss.Config{
		{Paths: []string{"system"}}, {Except: []string{""}}, {Clean: []string{"/a,/b"}},
		{ExemptFields: []string{"items[0].title"}}, {Policy: marker{}},
	} {
		if _, err := xss.New(c); err == nil {
			t.Errorf("%+v is accepted", c)
		}
	}
}

func TestCleaningTouchesOnlyOffendingValues(t *testing.T) {
	for _, c := range [][3]string{
		{typeJSON, `{ "z":"1<2", "a":["x<script>y</script>", "javascript:x()"],"id":9007199254740993,"pwd":"<script>"}`,
			`{ "z":"1<2", "a":["x", "javascript：x()"],"id":9007199254740993,"pwd":"<script>"}`},
		{"", `{"a":"<b onclick=x>\"好\"</b>"} end`, `{"a":"<b>\"好\"</b>"} end`},
		{typeForm, `{"a":"x<script></script>"}`, `{"a":"x"}`},
		{typeForm, "z=1%3c2&&a=%3Cb+onclick=x%3Ey&c", "z=1%3c2&&a=%3Cb%3Ey&c"},
	} {
		send(t, cleanAll, post(c[0], c[1])).wantBody(t, c[2])
		send(t, cleanAll, chunked(post(c[0], c[1]))).wantBody(t, c[2])
	}
	send(t, cleanAll, post(typeJSON, `{"<script></script>role":1}`)).wantRefused(t, 400, "?script???script?role")
}

func TestThePolicyIsReplaceable(t *testing.T) {
	got := send(t, markAll, post(typeMultipart, part("name=a", "<svg>")+lastPart))
	got.wantBody(t, part("name=a", "cleaned %3Csvg%3E")+lastPart)
}

func TestWhatCannotBeCleanedIsRefused(t *testing.T) {
	for _, value := range []string{"<" + script + "script>", "&#106;avascript&colon;x()", strings.Repeat("<svg>", 1000)} {
		wantRefused(t, cleanAll, "a", value)
	}
	send(t, cleanAll, post(typeJSON, "["+strings.Repeat(`"<svg>",`, 10_001)+"0]")).wantRefused(t, 400, "[10000]")
}

func TestAFormThatWasParsedEarlierIsStillJudged(t *testing.T) {
	for _, carrier := range carriers("a", "x"+script)[3:] {
		parsed := func() *http.Request {
			r := post(carrier[0], carrier[1])
			r.FormValue("a")
			return r
		}
		send(t, xss.Config{}, parsed()).wantRefused(t, 400, "a")
		var got string
		filtered(t, cleanAll, func(_ http.ResponseWriter, r *http.Request) {
			got = r.FormValue("a") + r.PostFormValue("a")
		}).ServeHTTP(httptest.NewRecorder(), parsed())
		if got != "xx" {
			t.Errorf("%s: got %q", carrier[0], got)
		}
	}
}
