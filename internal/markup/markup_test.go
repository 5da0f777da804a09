package markup_test

import (
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weft/weft/internal/markup"
)

var harmless = []string{
	"", "<", "1<2", "3>2", "O'Brien", "a&b", "a<b", "<3", "a <= b", "if a<b then only=3", "x<y online",
	"List<String>", "List<Object>", "Map<String,List<Link>>", "Ann <ann@example.com>", "<script@example.com>",
	"<https://example.com/a?b=c>", "9007199254740993", "12:30:45", "https://example.com/?q=javascript:x()",
	"&lt;script&gt;alert(1)&lt;/script&gt;", "< script>", "<!-- a note -->", "价格<100元，《通知》：你好", "＜script＞",
	`<b>bold</b><br/>`, `<a href="https://example.com" target="_blank" title="JavaScript: a guide">x</a>`,
	`<img src="/a.png" alt="onload=1">`, `<img src="data:image/png;base64,AAAA">`,
	`<p style="color: rgb(230, 0, 0); background-position: top">红</p>`,
	"javascript: the good parts", "JavaScript: The Good Parts (2nd edition)", "JavaScript:高级程序设计（第4版）",
	"JavaScript: basics", "javascript:", "I like javascript:alert(1)", "java script:x()",
	"if i<base then stop", "if n<form or m<link then x=1", "List<Title>", "JavaScript:高级程序设计(第4版)", `<meta charset="utf-8">`,
	`<p style="position: relative;font-family: \5b8b\4f53">`, `<img src="data:image/svg+xml;base64,AAAA">`,
	"JavaScript:高级程序设计(第4版).pdf", "JavaScript:从入门到精通-【第2版】", "JavaScript: Promises, async and await",
	`<img alt="a white scan" src="data:image/bmp;base64,` + strings.Repeat("/", 300_000) + `">`,
	"data: 1, 2, 3", "data: html, css", "data:application/pdf;base64,AAAA",
	"data:application/vnd.openxmlformats-officedocument.spreadsheetml.sheet;base64,AAAA",
}

var active = []string{
	"<script>alert(1)</script>", "<ScRiPt src=//example.com>", "<script", "<script/x>", "a<<script>", "</script>",
	"<style>*{}</style>", "<iframe>", "<svg>", "<math>", "<plaintext>", "<object data=x>", "<embed src=x",
	"<link rel=stylesheet href=x>", "<meta http-equiv=refresh content=0>", "<base href=//example.com>", "<form action=x>",
	"<button formaction=x>", "<img src=x onerror=alert(1)>", "<img/src='x'/ONERROR=alert(1)>", "<img src=x onerror=alert(1)",
	`<img onerror="alert(1)`, `<img onerror='alert(1)`, "<img onerror=", "<made-up\nonfuture\t=\fx>", "<ann@example.com onclick=x>",
	`<a href="javascript:alert(1)">`, `<a href="javascript: the good parts">`, `<a href=" &#1;JaVa&Tab;script&colon;x">`,
	`<a href=&#x6a&#97vascript:x>`, `<a href="vbscript:x">`, `<a href="data:text/html,x">`, `<a data-url="javascript:x()">`,
	`<p style="background:URL(x)">`, `<p style="position:fixed">`, `<p style="background:\75rl(x)">`,
	`<noscript><p title="</noscript><img src=x onerror=x>">`, `<p title="</textarea><img src=x onerror=x>">`,
	"<!--><img src=x onerror=x>", "<!-- --!><img src=x onerror=x>", "<![CDATA[><img src=x onerror=x>]]>",
	`<?x <a b="><img src=x onerror=x>">`, `</ <a b="><img src=x onerror=x>">`,
	"javascript:alert(1)", " \x01JAVA\nSCRIPT: alert`1`", "&#106;avascript:alert(1)", "javascript&colon;alert(1)",
	"javascript:alert%281%29", "javascript:void alert(1)", "javascript:vo\tid alert(1)", "javascript:1 in alert(1)",
	"javascript:1, alert(1)", "javascript://%0aalert(1)", "javascript:name", "javascript:location=name", "javascript:变=alert(1)",
	"javascript:1 i%6e alert(1)", "javascript:1&aacute; x;alert(1);var aacute,x",
	"List<Title><img src=x onerror=x>", "List<Script>", "<title>", "if i<base href=", "javascript:变(alert(1))", "javascript:变=eval,变(1)",
	`<p style="position:relative;position:fixed">`, `<p style="background:\0075rl(x)">`, "<a " + strings.Repeat("b ", 300_000),
	"hi<Plaintext>", "hi<TEXTAREA>", "hi<Iframe>", `<a b="c"` + strings.Repeat("/d", 300_000),
	"data:text/html;base64,AAAA", "DATA: image/svg+xml,x", "data:text/javascript,x",
}

func TestHarmlessTextIsNotActive(t *testing.T) {
	for _, text := range harmless {
		if markup.Active([]byte(text)) {
			t.Errorf("%q is judged active", text[:min(len(text), 100)])
		}
	}
}

func TestActiveContentIsFound(t *testing.T) {
	for _, text := range active {
		given := []byte(text)
		if !markup.Active(given) {
			t.Errorf("%q is judged harmless", text[:min(len(text), 100)])
		}
		if string(given) != text {
			t.Errorf("%q was changed to %q", text, given)
		}
	}
}

func TestRemoveTakesOnlyWhatIsActive(t *testing.T) {
	const rest = `<p class=a style='color: red'>it's "1<2" & <img src="data:image/png;base64,AAAA">`
	for text, want := range map[string]string{
		"a<script>if(a<b){x('<p>')}</script>b<STYLE>*{}</Style >":      "ab",
		"put a <script> tag before </title>, as in List<Style>":        "put a &lt;script> tag before &lt;/title>, as in List&lt;Style>",
		"<textarea>note</textarea><svg><g></g></svg><iframe src=x/>":   "note<g></g>&lt;iframe src=x/>",
		`<img src=/a.png onerror=x><a href="javascript:x()">a</a>`:     `<img src="/a.png"><a>a</a>`,
		`<b style="color:red;position:fixed;top:0">`:                   `<b style="color:red;top:0">`,
		`<meta name=generator content=Word><link href=x>a`:             "a",
		"if i<base then stop <img src=/a.png>":                         "if i&lt;base then stop <img src=/a.png>",
		"if a<b then onCount=1; if c>d":                                "if a&lt;b then onCount=1; if c>d",
		`<b style="background:url(data:image/png;base64,AAAA);top:0">`: `<b style="top:0">`,
		"<!--[if mso]><style>a{}</style><![endif]-->a":                 "a",
	} {
		if got := markup.Remove(text + rest); got != want+rest {
			t.Errorf("%s\ngives %s\nwant  %s", text, got, want+rest)
		}
	}
	if got := markup.Remove("if a<b once=1 onward=2"); got != "if a&lt;b once=1 onward=2" {
		t.Error(got)
	}
}

func FuzzRemoveLeavesHarmlessTextAlone(f *testing.F) {
	for _, text := range append(harmless, active...) {
		f.Add(text[:min(len(text), 100)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := markup.Remove(text); got != text && !markup.Active([]byte(text)) {
			t.Fatalf("%q became %q", text, got)
		}
	})
}

func TestPlainTextCostsNoAllocation(t *testing.T) {
	for _, text := range []string{"https://example.com/?a=1&b=2", "2026-01-02T03:04:05Z", "价格<100", "Dave: data & more"} {
		given := []byte(text)
		if n := testing.AllocsPerRun(10, func() { markup.Active(given) }); n != 0 {
			t.Errorf("%q: %v allocations", text, n)
		}
	}
}

// The full parser, which follows the context that a tokenizer cannot, must build
// nothing that runs from text that was let through.
func FuzzHarmlessTextBuildsNoScript(f *testing.F) {
	for _, text := range append(harmless, active...) {
		f.Add(text[:min(len(text), 100)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		if markup.Active([]byte(text)) {
			return
		}
		page, err := html.Parse(strings.NewReader("<body><div>" + text + "\n</div>"))
		if err != nil {
			t.Skip("nested too deeply for the parser")
		}
		for node := range page.Descendants() {
			if node.DataAtom == atom.Script || node.DataAtom == atom.Style || node.DataAtom == atom.Iframe {
				t.Fatalf("%q builds <%s>", text, node.Data)
			}
			for _, a := range node.Attr {
				handler := strings.HasPrefix(a.Key, "on") && atom.Lookup([]byte(a.Key)) != 0 && a.Val != ""
				if handler || a.Key == "href" && strings.HasPrefix(strings.ToLower(a.Val), "javascript:") {
					t.Fatalf("%q builds %s=%q", text, a.Key, a.Val)
				}
			}
		}
	})
}
