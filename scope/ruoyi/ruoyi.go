// Package ruoyi is a [scope.Directory] over RuoYi's tables: sys_user, sys_dept,
// sys_role, sys_menu, sys_user_role, sys_role_menu and sys_role_dept.
//
// A user, role or menu that is disabled or deleted is left out. As in RuoYi, a department
// counts whatever its state, and user 1 is the administrator, who has every permission and all rows.
package ruoyi

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/auth"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/sqlrun"
	"github.com/weft/weft/scope"
)

// A Querier runs queries, as [sql.DB] does.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Config sets up a [Directory].
type Config struct {
	// DB holds the tables. Give it the primary's own *sql.DB: a datasource.DB would
	// look for them wherever the calling method is routed.
	DB      Querier
	Dialect dialect.Dialect
	// MaxAge is the longest that an answer is reused, and so how soon a change to
	// the tables takes effect. Default: 5s.
	MaxAge time.Duration
	// Timeout bounds each look-up. Default: 5s.
	Timeout time.Duration
}

// A Directory reads roles and departments from the tables. It keeps tenants'
// answers apart, and is safe for concurrent use.
type Directory struct {
	users    *memo[user]
	chosen   *memo[scope.Depts] // by role
	subtrees *memo[scope.Depts]
}

// New returns a Directory. It runs no query.
func New(c Config) (*Directory, error) {
	switch err := sqlrun.Check(c.Dialect); {
	case c.DB == nil:
		return nil, errors.New("ruoyi: DB is nil; pass the database that has sys_role")
	case err != nil:
		return nil, fmt.Errorf("ruoyi: %w", err)
	case c.MaxAge < 0 || c.Timeout < 0:
		return nil, errors.New("ruoyi: MaxAge or Timeout is negative; leave it zero for the default")
	}
	c.MaxAge, c.Timeout = cmp.Or(c.MaxAge, 5*time.Second), cmp.Or(c.Timeout, 5*time.Second)
	t := tables{c.DB, c.Dialect}
	return &Directory{
		users:    newMemo(c, t.user, user.size),
		chosen:   newMemo(c, t.chosen, scope.Depts.Len),
		subtrees: newMemo(c, t.subtree, scope.Depts.Len),
	}, nil
}

// Forget makes committed changes to the tables take effect at once, in this
// process. Others see them within [Config.MaxAge].
func (d *Directory) Forget() {
	d.users.forget()
	d.chosen.forget()
	d.subtrees.forget()
}

// Caller returns the user with their name, role keys and permissions, in the
// context's tenant. For one who is unknown, disabled or deleted, the error has
// the code [weft.Unauthenticated].
func (d *Directory) Caller(ctx context.Context, userID int64) (weft.Caller, error) {
	u, err := d.users.get(ctx, userID)
	if err != nil {
		return weft.Caller{}, err
	}
	if !u.active {
		return weft.Caller{}, fmt.Errorf("%w: ruoyi: user %d is not active", auth.ErrUnauthenticated, userID)
	}
	c := weft.Caller{User: strconv.FormatInt(userID, 10), Name: u.name, Department: u.deptName, Tenant: weft.Tenant(ctx)}
	for _, r := range u.roles {
		c.Roles, c.Perms = append(c.Roles, r.keys...), append(c.Perms, r.perms...)
	}
	slices.Sort(c.Roles)
	slices.Sort(c.Perms)
	c.Roles, c.Perms = slices.Compact(c.Roles), slices.Compact(c.Perms)
	return c, nil
}

// Member implements [scope.Directory]. The caller's User is a user_id.
func (d *Directory) Member(ctx context.Context, c weft.Caller) (scope.Member, error) {
	id, err := strconv.ParseInt(c.User, 10, 64)
	if err != nil || strconv.FormatInt(id, 10) != c.User {
		return scope.Member{}, fmt.Errorf("ruoyi: the caller's User is %q; set it to the user_id, in plain decimal", c.User)
	}
	u, err := d.users.get(ctx, id)
	if err != nil {
		return scope.Member{}, err
	}
	m := scope.Member{Dept: u.dept, Roles: make([]scope.Role, len(u.roles))}
	for i, r := range u.roles {
		m.Roles[i] = scope.Role{Kind: r.kind, Perms: r.perms}
		if id != administrator && slices.Contains(r.perms, auth.AllPerms) { // in RuoYi this passes a check, but grants no rows
			m.Roles[i].Perms = slices.DeleteFunc(slices.Clone(r.perms), func(perm string) bool { return perm == auth.AllPerms })
		}
		if r.kind == scope.ChosenDepts {
			if m.Roles[i].Depts, err = d.chosen.get(ctx, r.id); err != nil {
				return scope.Member{}, err
			}
		}
	}
	return m, nil
}

// Subtree implements [scope.Directory].
func (d *Directory) Subtree(ctx context.Context, dept int64) (scope.Depts, error) {
	return d.subtrees.get(ctx, dept)
}
