package main

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/weft/weft/examples/admin/notice"
	"github.com/weft/weft/integration/servers/servertest"
)

func (c client) post(content string, wantCode int) notice.Notice {
	c.t.Helper()
	return send[notice.Notice](c, http.MethodPost, "/notices", fmt.Sprintf(`{"title":"1<2","content":%q}`, content), wantCode)
}

func TestLoginsAreLimitedByAddressOverAllNodes(t *testing.T) {
	t.Parallel()
	data, redis := t.TempDir(), servertest.Redis(t).URL()
	nodes := []*node{start(t, data, "-redis", redis), start(t, data, "-redis", redis)}
	for i := range 10 {
		nodes[i%2].as("").with("X-Forwarded-For", fmt.Sprint("192.0.2.", i)).login("admin", "<script>", http.StatusUnauthorized)
	}
	anyone := nodes[0].as("")
	anyone.login("admin", anyone.passwords["admin"], http.StatusTooManyRequests)
	if anyone.do(http.MethodPost, "/login", "{}").header.Get("Retry-After") == "" {
		t.Error("the refusal does not say when to retry")
	}
}

func TestANoticeIsPostedOnce(t *testing.T) {
	t.Parallel()
	data, redis := t.TempDir(), servertest.Redis(t).URL()
	first, second := start(t, data, "-redis", redis), start(t, data, "-redis", redis)
	here, there := first.as("manager"), second.as("manager")

	posted := here.post("a", http.StatusOK)
	there.post("a", http.StatusConflict)
	others := second.as("lead").post("a", http.StatusOK)
	first.as("clerk").post("a", http.StatusForbidden)

	here, there = here.with("Idempotency-Key", "k"), there.with("Idempotency-Key", "k")
	keyed := here.post("b", http.StatusOK)
	if retried := there.post("b", http.StatusOK); retried != keyed {
		t.Errorf("the retry got %v, want %v", retried, keyed)
	}
	there.post("c", http.StatusUnprocessableEntity)

	want := []notice.Notice{keyed, others, posted}
	if got := get[[]notice.Notice](first.as("guest"), "/notices", http.StatusOK); !slices.Equal(got, want) {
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
		if got := get[[]notice.Notice](manager, "/notices", http.StatusOK)[0]; got.Content != want || got.Title != "1<2" || got.Author != "manager" {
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
