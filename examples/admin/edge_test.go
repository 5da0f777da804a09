package main

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/weft/weft/examples/admin/notice"
)

func (c client) post(content string, wantCode int) notice.Notice {
	c.t.Helper()
	return send[notice.Notice](c, http.MethodPost, "/notices", fmt.Sprintf(`{"title":"1<2","content":%q}`, content), wantCode)
}

func TestLoginsAreLimitedByAddress(t *testing.T) {
	t.Parallel()
	anyone := start(t, t.TempDir()).as("")
	for i := range 10 {
		anyone.with("X-Forwarded-For", fmt.Sprint("192.0.2.", i)).login("admin", "<script>", http.StatusUnauthorized)
	}
	anyone.login("admin", anyone.passwords["admin"], http.StatusTooManyRequests)
	if anyone.do(http.MethodPost, "/login", "{}").header.Get("Retry-After") == "" {
		t.Error("the refusal does not say when to retry")
	}
}

func TestANoticeIsPostedOnce(t *testing.T) {
	t.Parallel()
	n := start(t, t.TempDir())
	manager := n.as("manager")

	posted := manager.post("a", http.StatusOK)
	manager.post("a", http.StatusConflict)
	others := n.as("lead").post("a", http.StatusOK)
	n.as("clerk").post("a", http.StatusForbidden)

	manager = manager.with("Idempotency-Key", "k")
	keyed := manager.post("b", http.StatusOK)
	if retried := manager.post("b", http.StatusOK); retried != keyed {
		t.Errorf("the retry got %v, want %v", retried, keyed)
	}
	manager.post("c", http.StatusUnprocessableEntity)

	keyed.Author, others.Author, posted.Author = "经理", "组长", "经理"
	want := []notice.Notice{keyed, others, posted}
	if got := get[[]notice.Notice](n.as("guest"), "/notices", http.StatusOK); !slices.Equal(got, want) {
		t.Errorf("the board has %v, want %v", got, want)
	}
}

func TestANoticeKeepsItsMarkupAndLosesItsScripts(t *testing.T) {
	t.Parallel()
	manager := start(t, t.TempDir()).as("manager")
	for sent, want := range map[string]string{
		`<p style="color: red">O'Brien & 张三</p>`:           `<p style="color: red">O'Brien & 张三</p>`,
		`<b onclick="x()">放假</b><script>alert(1)</script>`: `<b>放假</b>`,
	} {
		manager.post(sent, http.StatusOK)
		if got := get[[]notice.Notice](manager, "/notices", http.StatusOK)[0]; got.Content != want || got.Title != "1<2" || got.Author != "经理" {
			t.Errorf("%s is stored as %+v, want %s", sent, got, want)
		}
	}
}

func TestOtherSitesCannotEmbedAvatars(t *testing.T) {
	t.Parallel()
	n := start(t, t.TempDir())
	for referer, want := range map[string]int{
		n.url + "/profile": http.StatusOK, "": http.StatusForbidden, "https://localhost.elsewhere.example/localhost": http.StatusForbidden,
	} {
		if got := n.as("").with("Referer", referer).do(http.MethodGet, "/avatars/default.svg", "").status; got != want {
			t.Errorf("from %q got %d, want %d", referer, got, want)
		}
	}
}
