package main

import (
	"net/http"
	"slices"
	"testing"

	"github.com/weft/weft/examples/admin/database"
	"github.com/weft/weft/examples/admin/province"
	"github.com/weft/weft/examples/admin/user"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
)

func TestTwoNodesActAsOne(t *testing.T) {
	t.Parallel()
	t.Run("with Redis", func(t *testing.T) { actAsOne(t, servertest.Redis(t).URL()) })
	t.Run("with only the database", func(t *testing.T) { actAsOne(t, "") })
}

func actAsOne(t *testing.T, redis string) {
	t.Parallel()
	postgres := servertest.Database(t, servertest.Start(t, servers.Postgres))

	// Both start at once, on an empty database.
	byFlags := launch(t, nil, "-data", t.TempDir(), "-redis", redis, "-db", postgres.DSN, "-replica", postgres.DSN)
	byEnv := launch(t, []string{"ADMIN_DATA=" + t.TempDir(), "ADMIN_REDIS=" + redis, "ADMIN_DB=" + postgres.DSN})
	first, second := byFlags(), byEnv()

	// Passwords and tokens hold on both.
	second.passwords, second.tokens = first.passwords, first.tokens
	there, here := second.as("manager"), first.as("manager")
	second.browser("admin", first.passwords["admin"]).wantStatus(http.MethodPost, "/weft/jobs.json", "action=pause&name=sweep-logins", http.StatusOK)

	// So do changes of cache entries.
	here.wantNickName("职员")
	eventually(t, "both nodes serve a cached name", func() bool {
		before := [2]string{here.nickName(), there.nickName()}
		_, err := postgres.ExecContext(t.Context(), "UPDATE sys_user SET nick_name = left(md5(nick_name), 8) WHERE user_id = 5")
		must(t, err)
		return before == [2]string{here.nickName(), there.nickName()}
	})
	here.rename("专员", http.StatusOK)
	eventually(t, "the other node has the change", func() bool { return there.nickName() == "专员" })

	// A double click that reaches both posts once.
	if got := here.board(); len(got) != 0 {
		t.Errorf("a new board has %v", got)
	}
	here.post("a", http.StatusOK)
	there.post("a", http.StatusConflict)

	// The queries suit PostgreSQL.
	there.add("ann", support, http.StatusOK)
	eventually(t, "Ann is welcomed", func() bool { return len(here.board()) == 2 })
	if got := get[struct{ Rows []user.User }](here, "/users", http.StatusOK).Rows; len(got) != 5 || got[4].ID != 7 {
		t.Errorf("the manager's users are %v", got)
	}
	get[[]province.Area](here, "/provinces/%00/areas", http.StatusNotFound)

	// Attempts to log in are counted together: the manager's was the first of ten.
	for range 9 {
		first.as("").login("admin", "a guess", http.StatusUnauthorized)
	}
	second.as("").login("admin", first.passwords["admin"], http.StatusTooManyRequests)

	// Both nodes' records are in one trail, each once.
	first.stop()
	second.stop()
	db, err := database.Postgres(t.Context(), postgres.DSN, "")
	must(t, err)
	defer db.Close()
	want := append(slices.Repeat([]string{"admin: login: failure"}, 9),
		"admin: Pause a job: success",
		"manager: Add user: success", "manager: Change user: success", "manager: Post notice: success",
		"manager: Welcome user: success", "manager: login: success")
	got := trail(t, db)
	// A second click that is quicker than the first one's news is refused by the database, inside the audited method.
	if refused := "manager: Post notice: failure"; slices.Contains(got, refused) {
		want = append(want, refused)
	}
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("the trail has %q", got)
	}
}
