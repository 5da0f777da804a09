package redact_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/weft/weft/internal/redact"
)

type (
	object   = map[string]any
	Password string
	date     time.Time
	base     struct{ ID int }
	node     struct{ Next *node }
	panicky  struct{}
	custom   struct{ text string }
	discreet string
	tagged   struct {
		Name string
		Card string `audit:"-"`
	}
	envelope struct{ Body any }
	locked   struct {
		sync.Mutex
		Items map[int]int
	}
)

func (n *node) MarshalJSON() ([]byte, error)   { return json.Marshal(n.Next) }
func (panicky) MarshalJSON() ([]byte, error)   { panic("no") }
func (panicky) Error() string                  { panic("no") }
func (c *custom) MarshalJSON() ([]byte, error) { return []byte(c.text), nil }
func (discreet) LogValue() slog.Value          { return slog.StringValue("hidden") }
func (t tagged) MarshalJSON() ([]byte, error)  { return json.Marshal([]string{t.Name, t.Card}) }

func (e envelope) MarshalJSON() ([]byte, error) { return json.Marshal([]any{e.Body}) }

func TestValuesAreDescribed(t *testing.T) {
	ring, loop := &node{}, object{}
	ring.Next, loop["self"] = ring, loop
	nested := &envelope{}
	nested.Body = nested
	for _, c := range []struct {
		value any
		want  string
	}{
		{nil, `null`},
		{struct {
			base
			UserID int64  `weft:"userID"`
			Nick   string `json:"nick"`
			Empty  string `json:"empty,omitempty"`
			Gone   string `json:"-"`
			hidden int
		}{base{1}, 2, "张三", "", "x", 3}, `{"ID":1,"userID":2,"nick":"张三"}`},
		{[]any{math.NaN(), math.Inf(-1), 0.0, 1.5, 1e21, 2i, true, uint8(7)}, `["NaN","-Inf",0,1.5,1e+21,"(0+2i)",true,7]`},
		{"a\x00b\xff\"\n\x01", `"a�b�\"\n\u0001"`},
		{[]any{make([]byte, 1<<20), strings.NewReader("x"), func() {}, context.Background(), &locked{}},
			`["[1048576 bytes]","[strings.Reader]","[func()]","[context.backgroundCtx]","[redact_test.locked]"]`},
		{[]any{time.Unix(0, 0).UTC(), time.Second, netip.MustParseAddr("::1"), errors.New("bad"), json.Number("12")},
			`["1970-01-01T00:00:00Z","1s","::1","bad",12]`},
		{map[int]bool{2: true, 1: false}, `{"1":false,"2":true}`},
		{ring, `{"Next":"[cycle]"}`},
		{loop, `{"self":"[cycle]"}`},
		{envelope{1}, `[1]`},
		{nested, `{"Body":"[cycle]"}`},
		{envelope{tagged{"Ann", "4111"}}, `{"Body":{"Name":"Ann"}}`},
		{panicky{}, `"[redact_test.panicky]"`},
		{custom{` { "a" : [1, "]", {}], "Pass\u0077ord": {"b": 2} } `}, `{"a":[1,"]",{}],"Password":"***"}`},
		{custom{`{broken`}, `"[7 bytes of invalid JSON]"`},
		{date(time.Unix(0, 0).UTC()), `"1970-01-01T00:00:00Z"`},
		{struct {
			MaxTokens, PasswordMinLength, Pin int
			MustChangePassword                *bool
			PassRate                          float64
			TokenExpiresAt                    time.Time
			TokenTTL                          time.Duration
		}{4096, 12, 1234, new(true), 0.9, time.Unix(0, 0).UTC(), time.Hour},
			`{"MaxTokens":4096,"PasswordMinLength":12,"Pin":"***","MustChangePassword":true,"PassRate":0.9,"TokenExpiresAt":"1970-01-01T00:00:00Z","TokenTTL":"1h0m0s"}`},
		{json.RawMessage(`{"prompt_tokens":7,"pwdConfirm":123456,"tokens":["123456"],"maxToken":"abcd"}`), `{"prompt_tokens":7,"pwdConfirm":"***","tokens":"***","maxToken":"***"}`},
		{url.Values{"tokenCount": {"3"}, "resetPassword": {"true"}}, `{"resetPassword":["true"],"tokenCount":["3"]}`},
		{discreet("x"), `"hidden"`},
		{tagged{"Ann", "4111"}, `{"Name":"Ann"}`},
		{object{"secretary": "Bo", "shipping": 1, "compass": 2, "author": 3}, `{"author":3,"compass":2,"secretary":"Bo","shipping":1}`},
	} {
		if got := redact.JSON(c.value, 1000); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestSecretsAreAbsent(t *testing.T) {
	const s = "hunter22"
	values := []any{
		Password(s),
		redact.Named{Name: "password", Value: s},
		json.RawMessage(`{"password" "` + s + `"}`),
		json.RawMessage(`{"value":"` + s + `","name":"tok`),
		struct{ Confirm, Password string }{s, s},
		struct{ ConfigKey, ConfigValue string }{"sys.user.initPassword", s},
		struct {
			P string `json:"password"`
		}{s},
		json.RawMessage(`[{"name":"api_key","value":"` + s + `"}]`),
		json.RawMessage(`{"password":"` + s),
		object{"key": "token", "value": s},
		object{"defaultValue": s, "name": "token"},
		struct{ Value, Key string }{s, "token"},
		struct{ Key, Name, Value string }{"token", "the API", s},
		json.RawMessage(`{"value":"` + s + `","name":"\u5bc6\u7801"}`),
		url.Values{"configKey": {"initPassword"}, "configValue": {s}},
		map[string][]any{"configKey": {"initPassword"}, "configValue": {s}},
		url.Values{"confirm": {s}, "pwd": {s}},
		&url.URL{Scheme: "https", User: url.UserPassword("ann", s), Host: "example.com"},
		url.Values{"access_token": {s}},
	}
	for name := range strings.FieldsSeq("password newPassword NEW_PASSWORD passWord pwd access_token X-Api-Key clientSecret Authorization userPIN otp2 新密码 encodingAESKey apiV3Key signKey pswd") {
		values = append(values, []any{object{"deep": &[]object{{name: s}}}}, "/login?a=1&"+url.QueryEscape(name)+"="+s+"&b=2")
	}
	for _, text := range []string{
		`{"password": "a\"%s"}`, `"{\"token\":\"%s\"}"`, `{User:ann Password:a %s}`, `password = '%s'`, `<password>%s</password>`,
		`postgres://ann:p@%s@db/x`, `ann:%s@tcp(db)/x`, `redis://:%s@db`, `sent Bearer %s`, `bearer %s`, `Key (token)=(%s) exists`, `密码：%s`,
		`next=%%2Fa%%3Ftoken%%3D%s`, `user[password]=%s`, `eyJhbGc.eyJzdWI.%s`, "-----BEGIN PRIVATE KEY-----\n%s", `'token' => '%s'`,
	} {
		values = append(values, fmt.Errorf(text, s))
	}
	for _, v := range values {
		for limit := range 120 {
			if got := redact.JSON(v, limit) + new(redact.Redactor).Args(v, limit); strings.Contains(got, s[:4]) {
				t.Fatalf("at %d bytes: %s", limit, got)
			}
		}
	}
}

func TestJSONKeepsItsShapeWhereverItIsCut(t *testing.T) {
	const whole = ` {"rows": [{"key": "token", "value": "hunter22"}, [], {}, -1.5e3, true, "a\"]\u6c49字"], "pwd": "hunter33", "confirm": "hunter33" }`
	for n := len(" {"); n < len(whole); n++ {
		got := redact.JSON(redact.Head(whole[:n]), 1000)
		if got[0] != '{' || !json.Valid([]byte(got)) || strings.Contains(got, "hunter22") || strings.Contains(got, "hunter33") {
			t.Errorf("%s gives %s", whole[:n], got)
		}
	}
	for cut, want := range map[string]string{`{"a":[1,"bc`: `{"a":[1,"bc…"]}`, `{"a":[1],"b`: `{"a":[1],"…":"…"}`, `[{}`: `[{},"…"]`, `tru`: `"[3 bytes of invalid JSON]"`} {
		if got := redact.JSON(redact.Head(cut), 1000); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTextKeepsWhatIsNotSecret(t *testing.T) {
	for text, want := range map[string]string{
		"/a?x=1&token=abc&y=2":                      "/a?x=1&token=***&y=2",
		"dial https://example.com:443/a: refused":   "dial https://example.com:443/a: refused",
		"修改密码失败：旧密码错误":                              "修改密码失败：旧密码错误",
		"初始密码：abc 123，请尽快修改":                        "初始密码：***，请尽快修改",
		"密码错误次数=3&MAX_TOKENS=9&token_expires_in=60": "密码错误次数=3&MAX_TOKENS=9&token_expires_in=60",
		"postgres://ann:pw@db:5432/shop":            "postgres://ann:***@db:5432/shop",
		"mail to ann@example.com failed at 12:30":   "mail to ann@example.com failed at 12:30",
	} {
		if got := redact.Text(text, 100); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAQueryLosesItsSecretsAndNothingElse(t *testing.T) {
	for query, want := range map[string]string{
		"a=%E5%BC%A0&&b&c=%":                   "a=%E5%BC%A0&&b&c=%",
		"max_tokens=4096":                      "max_tokens=4096",
		"id=1234&token=1234":                   "id=1234&token=***",
		`token="&id=1&pwd=[&x=2`:               "token=***&id=1&pwd=***&x=2",
		`pwd=a"b c&%E5%AF%86%E7%A0%81=1`:       "pwd=***&%E5%AF%86%E7%A0%81=***",
		"confirm=a+bcd&pwd=a%20bcd&repeat=day": "confirm=***&pwd=***&repeat=day",
		"value=1&key=token&Phone=2":            "value=***&key=token&Phone=***",
		"q=%7B%22pwd%22%3A%22abc%22%7D":        "q=%7B%22pwd%22%3A%22***%22%7D",
		"next=%2Fa%3Ftoken%3Dabc%26b%3D1":      "next=%2Fa%3Ftoken%3D***%26b%3D1",
		"a=1;token=abc":                        "a=1%3Btoken%3D***",
	} {
		r := redact.Redactor{Omit: redact.NewNames("phone")}
		if got := r.Query(query, 100); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestASecretIsMaskedWhereItIsRepeated(t *testing.T) {
	const secret = `pa"ss wörd`
	r := redact.Redactor{Omit: redact.NewNames("id_card")}
	args := r.JSON(struct {
		Bulk     []int
		IDCard   string
		ID       int
		Password string
	}{make([]int, 1e6), "110101", 7, secret}, 1000)
	if !strings.HasSuffix(args, `,"…"],"ID":7,"Password":"***"}`) {
		t.Error(args)
	}
	err := fmt.Errorf("%s, %[1]q and %s do not suit 110101", secret, url.QueryEscape(secret))
	if got := r.Error(err, 100); got != `***, "***" and *** do not suit ***` {
		t.Error(got)
	}
	if got := r.JSON([]string{secret}, 100); got != `["***"]` {
		t.Error(got)
	}
	if got := r.Error(panicky{}, 100); got != "[redact_test.panicky]" {
		t.Error(got)
	}
}

func TestAListOfSecretsDoesNotCrowdOutTheNext(t *testing.T) {
	var r redact.Redactor
	var tokens []string
	for i := range 1000 {
		tokens = append(tokens, fmt.Sprint("token ", i))
	}
	r.Learn(struct {
		Tokens   []string
		Password string
	}{tokens, "hunter22"})
	if got := r.Text("not hunter22", 100); got != "not ***" {
		t.Error(got)
	}
}

func TestHugeValuesAreCut(t *testing.T) {
	var wide any = "leaf"
	for range 100 {
		wide = object{"a": wide, "b": wide, "token": wide}
	}
	endless := []any{nil}
	endless[0] = endless
	for _, v := range []any{wide, endless, strings.Repeat("汉", 1e6), make([]struct{}, 1<<40)} {
		for _, limit := range []int{5, 20, 99, 100, 101, 4096} {
			if got := redact.JSON(v, limit); len(got) > limit || !json.Valid([]byte(got)) || !utf8.ValidString(got) || !strings.Contains(got, "…") {
				t.Fatalf("at %d bytes: %s", limit, got)
			}
		}
	}
}

func FuzzOutputIsValidAndBounded(f *testing.F) {
	for _, seed := range []string{`{"a":[1,{"token":"x\\"}],"汉字":"\ud800"}`, "password=\"\\", "a://b:c@d", "\xff\x00汉"} {
		for limit := range uint8(70) {
			f.Add(seed, limit+1)
		}
	}
	f.Fuzz(func(t *testing.T, s string, limit uint8) {
		for _, v := range []any{s, json.RawMessage(s), redact.Head(s), object{s: []string{s, s}}} {
			if got := redact.JSON(v, int(limit)); len(got) > int(limit) || limit > 0 && !json.Valid([]byte(got)) || !utf8.ValidString(got) {
				t.Fatalf("JSON: %q", got)
			}
		}
		if got := redact.Text(s, int(limit)); len(got) > int(limit) || !utf8.ValidString(got) || strings.Contains(got, "\x00") {
			t.Fatalf("Text: %q", got)
		}
	})
}

func BenchmarkSmallArguments(b *testing.B) {
	args := &struct {
		ID   int64  `weft:"id"`
		Name string `weft:"name"`
	}{7, "Ann Example"}
	for b.Loop() {
		redact.JSON(args, 8192)
	}
}

func TestNumericSecretsAreMasked(t *testing.T) {
	for name, secret := range map[string]string{
		"oneTimePassword": "493817", "one_time_pin": "493817", "oneTimeToken": "493817", "firstTimePassword": "19880214",
		"creditCardNum": "4111111111111111", "ssnNum": "078-05-1120", "pinNum": "4938",
	} {
		for _, got := range []string{
			redact.JSON(json.RawMessage(`{"`+name+`":"`+secret+`"}`), 1000),
			new(redact.Redactor).Query(name+"="+secret, 1000),
			redact.Text("failed: "+name+"="+secret, 1000),
		} {
			if strings.Contains(got, secret) {
				t.Errorf("the record has %s", got)
			}
		}
	}
	if got := redact.JSON(redact.Named{Name: "IssueOneTimePassword", Value: "493817"}, 1000); strings.Contains(got, "493817") {
		t.Errorf("the result of IssueOneTimePassword is recorded as %s", got)
	}
}

func TestJSONInAQueryLosesALabelledSecret(t *testing.T) {
	query := "data=" + url.QueryEscape(`{"user":"ann","items":[{"name":"password","value":"hunter22"}]}`)
	if got := new(redact.Redactor).Query(query, 1000); strings.Contains(got, "hunter22") || !strings.Contains(got, "ann") {
		t.Error(got)
	}
}

func TestLearnSharedReadsNoMap(t *testing.T) {
	type login struct{ Password string }
	var r redact.Redactor
	r.LearnShared(struct {
		Login *login
		Form  map[string]string
	}{&login{"hunter22"}, map[string]string{"password": "sesame77"}})
	if got := r.Text("hunter22 and sesame77", 100); got != "*** and sesame77" {
		t.Errorf("got %q", got)
	}
}
