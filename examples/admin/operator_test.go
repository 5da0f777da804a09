package main

import (
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
)

func (c client) page(path string) string {
	c.t.Helper()
	return string(c.wantStatus(http.MethodGet, "/weft/"+path, "", http.StatusOK))
}

func (c client) records(query string) int {
	c.t.Helper()
	var found struct{ Records []struct{} }
	must(c.t, json.Unmarshal([]byte(c.page("audit.json?"+query)), &found))
	return len(found.Records)
}

func TestTheConsoleSaysHowFarAnEvictionReaches(t *testing.T) {
	t.Parallel()
	postgres := servertest.Database(t, servertest.Start(t, servers.Postgres))
	first, second := start(t, t.TempDir(), "-db", postgres.DSN), start(t, t.TempDir(), "-db", postgres.DSN)
	ops, there := first.browser("admin", first.passwords["admin"]), second.as("manager")
	there.wantNickName("职员")
	_, err := postgres.ExecContext(t.Context(), "UPDATE sys_user SET nick_name = 'new' WHERE user_id = 5")
	must(t, err)
	there.wantNickName("职员")
	ops.wantStatus(http.MethodPost, "/weft/cache.json", "action=evict&name=users&key=5", http.StatusOK)
	eventually(t, "the eviction reaches the other node", func() bool { return there.nickName() == "new" })
	if strings.Contains(ops.page("cache?name=users"), "only the node") {
		t.Error("the page says that an eviction reaches only one node, but it reached both")
	}
}

func TestAnOperatorTypesWhatThePageShows(t *testing.T) {
	t.Parallel()
	n := start(t, t.TempDir())
	send[struct{}](n.as("admin"), http.MethodPost, "/users", `{"name":"ann","nickName":"小安","deptId":103}`, http.StatusOK)
	ops := n.browser("admin", n.passwords["admin"])
	chinese := ops.with("Accept-Language", "zh-CN")
	eventually(t, "the records are there", func() bool { return ops.records("title=Add+user") > 0 })

	if shown := "nickName=小安"; !strings.Contains(ops.page("audit"), shown) || ops.records("q="+url.QueryEscape(shown)) == 0 {
		t.Errorf("the list must show %s, and a search for that must find it", shown)
	}
	ops.wantStatus(http.MethodPost, "/weft/jobs.json", "action=pause&name=sweep-logins", http.StatusOK)
	if !strings.Contains(chinese.page("jobs?q="+url.QueryEscape("已暂停")), "job?name=sweep-logins") {
		t.Error("the list shows a job as 已暂停, but that filter finds nothing")
	}
}

func TestGuardsOfTwoPackagesCanBeToldApart(t *testing.T) {
	t.Parallel()
	n := start(t, t.TempDir())
	text := regexp.MustCompile(`<[^>]*>`).ReplaceAllString(n.browser("admin", n.passwords["admin"]).page("guards"), "")
	if !strings.Contains(text, "admin/user") && !strings.Contains(text, "user.Service.List") {
		t.Error("the list says Service.List without its package, and both user and province have such a method")
	}
}

func TestAKeyThatOverflowsItsTypeIsRefused(t *testing.T) {
	t.Parallel()
	n := start(t, t.TempDir())
	n.browser("admin", n.passwords["admin"]).wantStatus(http.MethodPost, "/weft/cache.json", "action=evict&name=users&key=99999999999999999999", http.StatusBadRequest)
}

func TestARefusalsRequestIDIsNoDeadEnd(t *testing.T) {
	t.Parallel()
	n := start(t, t.TempDir())
	ops := n.browser("admin", n.passwords["admin"])
	n.as("").wantStatus(http.MethodGet, "/users", "", http.StatusUnauthorized)
	guard := ops.page("guard?kind=auth&name=github.com/weft/weft/examples/admin/user.Service.List")
	link := regexp.MustCompile(`href="(audit\?[^"]+)"`).FindStringSubmatch(guard)
	if link == nil || strings.Contains(ops.page(link[1]), "to find a part, use Text") {
		t.Errorf("the link %q is missing, or its page advises the field that it has already used", link)
	}
}

func TestANodesNameIsNotEnglishOnAChinesePage(t *testing.T) {
	t.Parallel()
	n := start(t, t.TempDir())
	if strings.Contains(n.browser("admin", n.passwords["admin"]).with("Accept-Language", "zh-CN").page("jobs"), ", process ") {
		t.Error(`the node's name has the word "process"`)
	}
}
