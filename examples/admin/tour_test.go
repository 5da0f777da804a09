package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/audit"
	"github.com/weft/weft/examples/admin/database"
	"github.com/weft/weft/examples/admin/notice"
	"github.com/weft/weft/examples/admin/user"
)

// TestAWorkingDay walks through every directive, on SQLite and memory.
func TestAWorkingDay(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	seedRecord(t, data, "too old", 181)
	seedRecord(t, data, "old", 179)
	n := start(t, data)
	anyone := n.as("")
	anyone.wantStatus(http.MethodGet, "/ready", "", http.StatusOK)

	// A user is added once, and welcomed after the commit.
	anyone.login("manager", "a guess", http.StatusUnauthorized)
	manager := n.as("manager")
	manager.add("ann", finance, http.StatusBadRequest) // out of scope
	ann := fmt.Sprint("/users/", manager.add("ann", support, http.StatusOK).ID)
	if again := manager.do(http.MethodPost, "/users", `{"name":"ann","nickName":"小安 & co","deptId":103}`); again.status != http.StatusConflict ||
		strings.Contains(string(again.body), "taken") {
		t.Errorf("a double click got %s, want it refused before the database is asked", again.body)
	}
	n.wantTotal(7)
	eventually(t, "Ann is welcomed", func() bool { return len(manager.board()) > 0 })
	if got := manager.board(); len(got) != 1 || got[0].Content != "Please welcome <b>小安 &amp; co</b>." || got[0].Author != "经理" {
		t.Errorf("the board has %+v", got)
	}

	// Reads come from the caches, which follow the service's own writes.
	const self = "/users/4"
	execSQL(t, data, "UPDATE sys_user SET nick_name = 'unseen' WHERE user_id = 4")
	cached := manager.board()[0].Author
	send[user.User](manager, http.MethodPut, self, `{"nickName":"总监"}`, http.StatusOK)
	evicted := manager.board()[0].Author
	execSQL(t, data, "UPDATE sys_user SET nick_name = 'unseen' WHERE user_id = 4")
	if put := get[user.User](manager, self, http.StatusOK).NickName; cached != "经理" || evicted != "总监" || put != "总监" {
		t.Errorf("got %q, then %q and %q", cached, evicted, put)
	}
	get[user.User](manager, ann, http.StatusOK)
	send[user.User](manager, http.MethodDelete, ann, "", http.StatusOK)
	get[user.User](manager, ann, http.StatusNotFound)

	// The console goes by permissions.
	const purge = "action=run&name=purge-audit"
	anyone.wantStatus(http.MethodGet, "/weft/", "", http.StatusUnauthorized)
	n.browser("admin", "a guess").wantStatus(http.MethodGet, "/weft/", "", http.StatusUnauthorized)
	manager.wantStatus(http.MethodGet, "/weft/", "", http.StatusForbidden)
	n.browser("auditor", n.passwords["auditor"]).wantStatus(http.MethodGet, "/weft/audit?title=%3Cscript%3E", "", http.StatusOK)
	n.browser("auditor", n.passwords["auditor"]).wantStatus(http.MethodPost, "/weft/jobs.json", purge, http.StatusForbidden)
	admin := n.browser("admin", n.passwords["admin"])
	admin.wantStatus(http.MethodPost, "/weft/jobs.json", purge, http.StatusOK)
	if job := admin.job("purge-audit"); !job.Fleet || job.Next.UTC().Format(time.TimeOnly) != "02:00:00" {
		t.Errorf("the purge is %+v, want it once at 10:00 GMT+08", job)
	}
	eventually(t, "the sweep has run", func() bool { return len(admin.job("sweep-logins").Runs) > 0 })

	manager.post("Goodbye", http.StatusOK)
	send[struct{}](manager, http.MethodPost, "/logout", "", http.StatusOK)
	get[user.User](manager, self, http.StatusUnauthorized)

	// SIGTERM ships what the journal still holds.
	n.stop()
	db, err := database.SQLite(t.Context(), data)
	must(t, err)
	defer db.Close()
	want := []string{
		": old: success",
		"manager: login: failure", "manager: login: success",
		"manager: Add user: failure", "manager: Add user: success", "manager: Add user: failure", "manager: Welcome user: success",
		"admin: login: success", "admin: login: failure",
		"manager: Change user: success", "manager: Remove user: success",
		"auditor: Run a job now: failure", "admin: Run a job now: success", "system: Purge audit records: success",
		"manager: Post notice: success", "manager: logout: success",
	}
	if got := trail(t, db); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("the trail has\n%s", strings.Join(got, "\n"))
	}
}

func (c client) board() []notice.Notice {
	c.t.Helper()
	return get[[]notice.Notice](c, "/notices", http.StatusOK)
}

// browser returns a client that visits the console.
func (n *node) browser(name, password string) client {
	return n.as("").with("Content-Type", "application/x-www-form-urlencoded").
		with("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(name+":"+password)))
}

func (c client) wantStatus(method, path, body string, want int) []byte {
	c.t.Helper()
	resp := c.do(method, path, body)
	if resp.status != want {
		c.t.Fatalf("%s %s: got %d and %.200s, want %d", method, path, resp.status, resp.body, want)
	}
	return resp.body
}

type job struct {
	Fleet bool
	Next  time.Time
	Runs  []struct{ Outcome string }
}

func (c client) job(name string) (j job) {
	c.t.Helper()
	must(c.t, json.Unmarshal(c.wantStatus(http.MethodGet, "/weft/job.json?name="+name, "", http.StatusOK), &j))
	return j
}

func seedRecord(t *testing.T, data, title string, daysAgo int) {
	t.Helper()
	db, err := database.SQLite(t.Context(), data)
	must(t, err)
	defer db.Close()
	st, err := newStores(db)
	must(t, err)
	then := time.Now().AddDate(0, 0, -daysAgo)
	must(t, st.records.Write(t.Context(), []audit.Record{{ID: audit.NewID(then), Time: then, Title: title}}))
}

// trail returns the audit records, sorted, as "who: what: how it ended".
func trail(t *testing.T, db database.Database) (lines []string) {
	t.Helper()
	st, err := newStores(db)
	must(t, err)
	page, err := st.records.Find(t.Context(), audit.Query{})
	must(t, err)
	for _, r := range page.Records {
		if r.UserName == "admin" && r.Status == audit.StatusSuccess && r.User != "1" {
			t.Errorf("%s is recorded under the id %q, and not under admin's", r.Title, r.User)
		}
		lines = append(lines, fmt.Sprintf("%s: %s: %s", r.UserName, r.Title, r.Status))
	}
	slices.Sort(lines)
	return lines
}
