package xss_test

import (
	"os"
	"strings"
	"testing"

	"github.com/weft/weft/web/xss"
)

func TestAFieldAfterALargeFileIsJudgedBeforeTheHandlerRuns(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	file := part(`name=f; filename="页面.html"`, strings.Repeat(script+"\x00\xff\r\n--X"+strings.Repeat(" ", 200), 25_000))
	upload := func(title string) string { return file + part("name=title", title) + lastPart }

	send(t, xss.Config{}, post(typeMultipart, upload("ok"))).wantBody(t, upload("ok"))
	send(t, xss.Config{}, post(typeMultipart, upload(script))).wantRefused(t, 400, "title")
	send(t, cleanAll, post(typeMultipart, upload("ok"+script))).wantBody(t, upload("ok"))
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("temporary files are left: %v", left)
	}
}

func TestPartsOfEverySortAreJudged(t *testing.T) {
	for body, field := range map[string]string{
		part(`name=f; filename="<img src=x onerror=x>.png"`, ""):                                   "f",
		part(`name=f; filename*=UTF-8''%3Cscript%3E`, ""):                                          "f",
		part(`name=f; filename="a/javascript:x()"`, ""):                                            "f",
		part("name=a; filename=\"\"\r\nContent-Type: image/png", script):                           "a",
		part("name=a; filename=blob\r\nContent-Type: application/json", `{"b":["\u003cscript>"]}`): "a.b[0]",
		part(`name="<script>"`, ""):                                                                "?script?",
	} {
		send(t, xss.Config{}, post(typeMultipart, body+lastPart)).wantRefused(t, 400, field)
	}
}

func TestMalformedMultipartIsRefused(t *testing.T) {
	send(t, xss.Config{}, post(typeMultipart, part("name=a", "cut short"))).wantRefused(t, 400, "")
	send(t, xss.Config{}, post("multipart/form-data", part("name=a", "x")+lastPart)).wantRefused(t, 400, "")
}

func TestCleaningKeepsTheOtherPartsAndAddsNone(t *testing.T) {
	form := func(value string) string {
		return "preamble\r\n" + part("name=a", value) + part("name=b\r\nX-Note: folded\r\n on", "1<2") + part("name=c", "\n"+value) + lastPart
	}
	send(t, cleanAll, post(typeMultipart, form("x"+script))).wantBody(t, form("x"))
	unix := strings.NewReplacer("\r\n", "\n").Replace
	send(t, cleanAll, post(typeMultipart, unix(form("x"+script)))).wantBody(t, unix(form("x")))
	send(t, cleanAll, post(typeMultipart, form("\n-"+script+"-XX"))).wantRefused(t, 400, "a")
}
