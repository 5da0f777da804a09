package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/examples/admin/user"
	"github.com/weft/weft/web"
)

// clerk is the user whom the tests read and rename.
const clerk = "/users/5"

const finance, support = 102, 103

func (c client) add(name string, dept, wantCode int) user.User {
	c.t.Helper()
	return send[user.User](c, http.MethodPost, "/users", fmt.Sprintf(`{"name":%q,"nickName":"小安 & co","deptId":%d}`, name, dept), wantCode)
}

func (n *node) wantTotal(want int64) {
	n.t.Helper()
	if got := get[web.Page[user.User]](n.as("admin"), "/users", http.StatusOK).Total; got != want {
		n.t.Errorf("there are %d users, want %d", got, want)
	}
}

func (c client) nickName() string {
	c.t.Helper()
	return get[user.User](c, clerk, http.StatusOK).NickName
}

func (c client) rename(nickName string, wantCode int) {
	c.t.Helper()
	send[user.User](c, http.MethodPut, clerk, fmt.Sprintf(`{"nickName":%q}`, nickName), wantCode)
}

func (c client) wantNickName(want string) {
	c.t.Helper()
	if got := c.nickName(); got != want {
		c.t.Errorf("%s got %q, want %q", c.name, got, want)
	}
}

func TestEachRoleSeesItsOwnScope(t *testing.T) {
	t.Parallel()
	n := start(t, t.TempDir())
	for id := range 6 { // cached for another scope
		get[user.User](n.as("admin"), fmt.Sprint("/users/", id+1), http.StatusOK)
	}
	for name, want := range map[string][]int64{
		"admin": {1, 2, 3, 4, 5, 6}, "auditor": {2, 5, 6}, "lead": {3, 4}, "manager": {3, 4, 5, 6}, "clerk": {5},
	} {
		page := get[web.Page[user.User]](n.as(name), "/users", http.StatusOK)
		if page.Total != int64(len(want)) || !slices.EqualFunc(page.Rows, want, func(u user.User, id int64) bool { return u.ID == id }) {
			t.Errorf("%s got %v, want the users %v", name, page, want)
		}
		for id := range int64(8) {
			wantCode := http.StatusNotFound
			if slices.Contains(want, id) {
				wantCode = http.StatusOK
			}
			get[user.User](n.as(name), fmt.Sprint("/users/", id), wantCode)
		}
	}
	for _, path := range []string{"/users", clerk} {
		get[user.User](n.as("guest"), path, http.StatusForbidden)
		get[user.User](n.as(""), path, http.StatusUnauthorized)
	}
}

func TestPagesCountTheWholeOfALargeScope(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	execSQL(t, data, `
		WITH RECURSIVE n (id) AS (SELECT 1001 UNION ALL SELECT id + 1 FROM n WHERE id < 1601)
		INSERT INTO sys_dept (dept_id, ancestors, dept_name) SELECT id, '0,100,101', 'Team' FROM n;
		INSERT INTO sys_user (user_id, dept_id, user_name, nick_name) SELECT dept_id, dept_id, dept_id, '' FROM sys_dept WHERE dept_id > 1000`)
	manager := start(t, data).as("manager")
	for page, wantRows := range map[int]int{1: 20, 31: 5, 32: 0} {
		if got := get[web.Page[user.User]](manager, fmt.Sprint("/users?pageSize=20&pageNum=", page), http.StatusOK); got.Total != 605 || len(got.Rows) != wantRows {
			t.Errorf("page %d has %d of %d users, want %d of 605", page, len(got.Rows), got.Total, wantRows)
		}
	}
}

func TestUpdateReachesEveryScopesCopy(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	n := start(t, data)
	allSee := func(want string) {
		t.Helper()
		for _, name := range []string{"admin", "auditor", "manager", "clerk"} {
			n.as(name).wantNickName(want)
		}
	}
	allSee("职员")
	execSQL(t, data, "UPDATE sys_user SET nick_name = 'unseen' WHERE user_id = 5")
	allSee("职员")
	n.as("manager").rename(" 专员'; -- ", http.StatusOK)
	allSee("专员'; --")
}

func TestRefusedRequestsChangeNothing(t *testing.T) {
	t.Parallel()
	n := start(t, t.TempDir())
	admin := n.as("admin")
	n.as("").rename("x", http.StatusUnauthorized)
	n.as("auditor").rename("x", http.StatusForbidden)
	n.as("lead").rename("x", http.StatusNotFound) // out of scope, so rolled back
	for _, nickName := range []string{" ", "a\nb", "<img src=x onerror=alert(1)>", strings.Repeat("名", 31)} {
		admin.rename(nickName, http.StatusBadRequest)
	}
	for _, body := range []string{"", "{", `{"nickName":1}`} {
		send[user.User](admin, http.MethodPut, clerk, body, http.StatusBadRequest)
	}
	for _, path := range []string{"/users/x", "/users?pageNum=0", "/users?pageNum=x"} {
		get[user.User](admin, path, http.StatusBadRequest)
	}
	admin.wantNickName("职员")

	manager := n.as("manager")
	n.as("lead").add("ann", support, http.StatusForbidden)
	manager.add("ann", finance, http.StatusBadRequest)
	manager.add("a n", support, http.StatusBadRequest)
	manager.add("Clerk", support, http.StatusConflict)
	for path, want := range map[string]int{"/users/2": http.StatusNotFound, "/users/4": http.StatusBadRequest} {
		send[user.User](manager, http.MethodDelete, path, "", want)
	}
	n.wantTotal(6)
}
