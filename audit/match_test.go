package audit_test

import (
	"testing"

	"github.com/weft/weft/audit"
)

func TestTextIsFoundHoweverItIsWritten(t *testing.T) {
	for _, c := range []struct {
		args, text string
		want       bool
	}{
		{`{"a":"ΟΔΟΣ Дом İzmir"}`, "οδος дОМ izmir", true},
		{`{"a":"Hauptstraße"}`, "HAUPTSTRASSE", true},
		{`{"a":"STRASSE"}`, "Straẞe", true},
		{`{"a":"order 42"}`, "ＯＲＤＥＲ\u3000４２", true},
		{`{"a":"order 42"}`, "order\u00a042", true},
		{`{"a":"ﾔﾏﾀﾞ"}`, "ヤマダ", true},
		{"{\"a\":\"Jose\u0301\"}", "JOSÉ", true},
		{`{"a":"one\u0009two\u000d\nthree"}`, "one\ttwo\r\nthree", true},
		{`{"a":"R\u0026D \u738b \ud83d\ude00 a\/b"}`, "r&d 王 😀 a/b", true},
		{`{"a":"say \"C:\\new\""}`, `say "c:\new"`, true},
		{`{"a":"C:\\new"}`, `"a":"C:\\new"`, true},
		{`{"a":"＂x＼y"}`, `＂x＼y`, true},
		{`{"a":"C:\\new"}`, "c:\new", false},
		{`{"a":"abc"}`, "a_c", false},
		{`C:\dir`, `c:\dir`, true},
	} {
		hasText := audit.Query{Text: c.text}.TextFilter()
		if hasText(&audit.Record{Args: c.args}) != c.want || hasText(&audit.Record{Result: c.args}) != c.want {
			t.Errorf("%q in %s: want %v", c.text, c.args, c.want)
		}
	}
}
