// Package user lists, adds, changes and removes users, each caller within their data scope.
package user

//go:generate go tool weft gen

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/examples/admin/database"
	"github.com/weft/weft/examples/admin/notice"
	"github.com/weft/weft/scope"
	"github.com/weft/weft/web"
)

const (
	adminID     = 1
	maxNickName = 30

	selectUsers = `SELECT u.user_id, u.user_name, u.nick_name, d.dept_id, d.dept_name`
	fromUsers   = ` FROM sys_user u JOIN sys_dept d ON d.dept_id = u.dept_id WHERE u.del_flag = '0' AND `
)

var loginName = regexp.MustCompile(`^[a-z][a-z0-9_]{1,29}$`)

// errNoUser is also the answer for a user out of scope, so that ids cannot be probed.
var errNoUser = weft.Errorf(weft.NotFound, "no such user")

// A User is a member of a department.
type User struct {
	ID       int64  `json:"id"`
	Name     string `json:"name"`
	NickName string `json:"nickName"`
	DeptID   int64  `json:"deptId"`
	DeptName string `json:"deptName"`
}

func (u *User) columns() []any { return []any{&u.ID, &u.Name, &u.NickName, &u.DeptID, &u.DeptName} }

// A Draft is what [Service.Create] needs.
type Draft struct {
	Name     string `json:"name"`
	NickName string `json:"nickName"`
	DeptID   int64  `json:"deptId"`
}

// A Change is what [Service.Update] sets.
type Change struct {
	NickName string `json:"nickName"`
}

// A Service reads and changes users.
type Service struct {
	weft    serviceWeft
	db      *datasource.DB
	dialect dialect.Dialect
	greeter *notice.Greeter
}

// NewService returns a Service that is woven into app.
func NewService(app *weft.App, db *datasource.DB, d dialect.Dialect, greeter *notice.Greeter) (*Service, error) {
	s := &Service{db: db, dialect: d, greeter: greeter}
	return s, s.weave(app)
}

// List returns a page of the users in scope. It may lag, as the replica does. The
// transaction makes count and rows agree.
//
//weft:auth perm=system:user:list
//weft:scope dept=u.dept_id user=u.user_id
//weft:datasource name=replica
//weft:tx readonly=true isolation=repeatableread
func (s *Service) doList(ctx context.Context, paging web.Paging) (web.Page[User], error) {
	visible, err := scope.From(ctx)
	if err != nil {
		return web.Page[User]{}, err
	}
	where, args := visible.Where(s.dialect)

	var p web.Page[User]
	if err := s.db.QueryRowContext(ctx, `SELECT COUNT(*)`+fromUsers+where, args...).Scan(&p.Total); err != nil {
		return web.Page[User]{}, err
	}
	window := fmt.Sprintf(` ORDER BY u.user_id LIMIT %d OFFSET %d`, paging.Size, paging.Offset())
	p.Rows, err = database.All(ctx, s.db, (*User).columns, selectUsers+fromUsers+where+window, args...)
	return p, err
}

// Get returns a user. Only callers with equal scopes share its cached result.
//
//weft:auth perm=system:user:query
//weft:scope dept=u.dept_id user=u.user_id
//weft:cache name=users key="{id}" ttl=10m shared=true
func (s *Service) doGet(ctx context.Context, id int64) (User, error) {
	return s.findInScope(ctx, id)
}

// NickNames returns how the users sign their notices, which all who are logged in may
// see. Its body gets only the ids that are not cached.
//
//weft:auth
//weft:cache.batch name=nicknames key="{ids}" ttl=10m
func (s *Service) doNickNames(ctx context.Context, ids []int64) (map[int64]string, error) {
	in, args := database.In(ids)
	users, err := database.All(ctx, s.db, func(u *User) []any { return []any{&u.ID, &u.NickName} },
		`SELECT user_id, nick_name FROM sys_user WHERE user_id `+in, args...)
	nickNames := map[int64]string{}
	for _, u := range users {
		nickNames[u.ID] = u.NickName
	}
	return nickNames, err
}

// Create adds a user to a department in scope. A double click adds one.
//
//weft:audit title="Add user" action=insert
//weft:auth perm=system:user:add
//weft:dedupe
//weft:scope dept=u.dept_id
//weft:tx
func (s *Service) doCreate(ctx context.Context, draft Draft) (User, error) {
	name := strings.ToLower(strings.TrimSpace(draft.Name))
	if !loginName.MatchString(name) {
		return User{}, weft.Errorf(weft.Invalid, "name does not fit; give 2 to 30 of a-z, 0-9 and _, starting with a letter")
	}
	nickName, err := cleanNickName(draft.NickName)
	if err != nil {
		return User{}, err
	}
	u := User{Name: name, NickName: nickName, DeptID: draft.DeptID}
	if u.DeptName, err = s.deptInScope(ctx, u.DeptID); err != nil {
		return User{}, err
	}
	err = s.db.QueryRowContext(ctx, `INSERT INTO sys_user (dept_id, user_name, nick_name) VALUES ($1, $2, $3)
		ON CONFLICT (user_name) DO NOTHING RETURNING user_id`, u.DeptID, u.Name, u.NickName).Scan(&u.ID)
	if errors.Is(err, sql.ErrNoRows) {
		return User{}, weft.Errorf(weft.Conflict, "this name is taken; choose another")
	} else if err != nil {
		return User{}, err
	}
	return u, s.greeter.Welcome(ctx, u.NickName) // the job commits with the user
}

// Update changes a user. Once it has committed, the result replaces the cached copy of
// the caller's scope, and those of other scopes are evicted.
//
//weft:audit title="Change user" action=update
//weft:auth perm=system:user:edit
//weft:scope dept=u.dept_id user=u.user_id
//weft:cache.put name=users key="{id}"
//weft:cache.evict name=nicknames key="{id}"
//weft:tx
func (s *Service) doUpdate(ctx context.Context, id int64, change Change) (User, error) {
	nickName, err := cleanNickName(change.NickName)
	if err != nil {
		return User{}, err
	}
	if _, err := s.db.ExecContext(ctx, `UPDATE sys_user SET nick_name = $1 WHERE user_id = $2`, nickName, id); err != nil {
		return User{}, err
	}
	// The row is locked now, so it cannot leave the scope after this check. If the
	// check fails, the update is rolled back.
	return s.findInScope(ctx, id)
}

// Remove marks a user as deleted, and returns who that was.
//
//weft:audit title="Remove user" action=delete
//weft:auth perm=system:user:remove
//weft:scope dept=u.dept_id user=u.user_id
//weft:cache.evict name=users key="{id}"
//weft:tx
func (s *Service) doRemove(ctx context.Context, id int64) (User, error) {
	u, err := s.findInScope(ctx, id)
	if err != nil {
		return User{}, err
	}
	if id == adminID || strconv.FormatInt(id, 10) == weft.CallerFrom(ctx).User {
		return User{}, weft.Errorf(weft.Invalid, "you cannot remove yourself or the administrator")
	}
	_, err = s.db.ExecContext(ctx, `UPDATE sys_user SET del_flag = '2' WHERE user_id = $1`, id)
	return u, err
}

func (s *Service) findInScope(ctx context.Context, id int64) (User, error) {
	visible, err := scope.From(ctx)
	if err != nil {
		return User{}, err
	}
	var u User
	err = s.db.QueryRowContext(ctx, selectUsers+fromUsers+`u.user_id = $1`, id).Scan(u.columns()...)
	if errors.Is(err, sql.ErrNoRows) || err == nil && !visible.Contains(u.DeptID, strconv.FormatInt(u.ID, 10)) {
		return User{}, errNoUser
	}
	return u, err
}

func (s *Service) deptInScope(ctx context.Context, id int64) (name string, err error) {
	visible, err := scope.From(ctx)
	if err != nil {
		return "", err
	}
	err = s.db.QueryRowContext(ctx, `SELECT dept_name FROM sys_dept WHERE dept_id = $1 AND del_flag = '0'`, id).Scan(&name)
	if errors.Is(err, sql.ErrNoRows) || err == nil && !visible.Contains(id, "") {
		return "", weft.Errorf(weft.Invalid, "deptId is not one of your departments; /users shows them")
	}
	return name, err
}

func cleanNickName(typed string) (string, error) {
	nickName := strings.TrimSpace(typed)
	if nickName == "" || utf8.RuneCountInString(nickName) > maxNickName || strings.ContainsFunc(nickName, unicode.IsControl) {
		return "", weft.Errorf(weft.Invalid, "nickName does not fit; give one line of 1 to %d characters", maxNickName)
	}
	return nickName, nil
}
