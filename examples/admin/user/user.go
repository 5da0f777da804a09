// Package user lists and changes users, each caller within their data scope.
package user

//go:generate go tool weft gen

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/examples/admin/database"
	"github.com/weft/weft/scope"
	"github.com/weft/weft/web"
)

const (
	maxNickName = 30

	selectUsers = `SELECT u.user_id, u.user_name, u.nick_name, d.dept_id, d.dept_name`
	fromUsers   = ` FROM sys_user u JOIN sys_dept d ON d.dept_id = u.dept_id WHERE u.del_flag = '0' AND `
)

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

// A Change is what [Service.Update] sets.
type Change struct {
	NickName string `json:"nickName"`
}

// A Service reads and changes users.
type Service struct {
	weft serviceWeft
	db   *datasource.DB
}

// NewService returns a Service that is woven into app.
func NewService(app *weft.App, db *datasource.DB) (*Service, error) {
	s := &Service{db: db}
	return s, s.weave(app)
}

// List returns a page of the users in scope. The transaction makes count and rows agree.
//
//weft:auth perm=system:user:list
//weft:scope dept=u.dept_id user=u.user_id
//weft:tx readonly=true isolation=repeatableread
func (s *Service) doList(ctx context.Context, paging web.Paging) (web.Page[User], error) {
	visible, err := scope.From(ctx)
	if err != nil {
		return web.Page[User]{}, err
	}
	where, args := visible.Where(database.Dialect)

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
//weft:cache name=users key="{id}" ttl=10m
func (s *Service) doGet(ctx context.Context, id int64) (User, error) {
	return s.findInScope(ctx, id)
}

// Update changes a user. Once it has committed, every scope's copy is evicted.
//
//weft:auth perm=system:user:edit
//weft:scope dept=u.dept_id user=u.user_id
//weft:cache.evict name=users key="{id}"
//weft:tx
func (s *Service) doUpdate(ctx context.Context, id int64, c Change) (User, error) {
	nickName := strings.TrimSpace(c.NickName)
	if nickName == "" || utf8.RuneCountInString(nickName) > maxNickName || strings.ContainsFunc(nickName, unicode.IsControl) {
		return User{}, weft.Errorf(weft.Invalid, "nickName does not fit; give one line of 1 to %d characters", maxNickName)
	}
	if _, err := s.db.ExecContext(ctx, `UPDATE sys_user SET nick_name = $1 WHERE user_id = $2`, nickName, id); err != nil {
		return User{}, err
	}
	// The row is locked now, so it cannot leave the scope after this check. If the
	// check fails, the update is rolled back.
	return s.findInScope(ctx, id)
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
