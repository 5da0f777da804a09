package ruoyi

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"
	"strings"

	"github.com/weft/weft/auth"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/sqlrun"
	"github.com/weft/weft/scope"
)

const administrator = 1

const (
	userQuery = `SELECT u.user_name, COALESCE(u.dept_id, 0), COALESCE(d.dept_name, '') FROM sys_user u
		LEFT JOIN sys_dept d ON d.dept_id = u.dept_id
		WHERE u.user_id = ? AND u.status = '0' AND u.del_flag = '0'`
	rolesQuery = `SELECT r.role_id, r.role_key, COALESCE(r.data_scope, ''), COALESCE(m.perms, '') FROM sys_user_role ur
		JOIN sys_role r ON r.role_id = ur.role_id AND r.status = '0' AND r.del_flag = '0'
		LEFT JOIN sys_role_menu rm ON rm.role_id = r.role_id
		LEFT JOIN sys_menu m ON m.menu_id = rm.menu_id AND m.status = '0'
		WHERE ur.user_id = ? ORDER BY r.role_id`
	chosenQuery = `SELECT dept_id FROM sys_role_dept WHERE role_id = ?`
	// %s is ancestors with a comma at each end, so that only whole ids match.
	subtreeQuery = `SELECT dept_id FROM sys_dept WHERE dept_id = ? OR REPLACE(%s, ' ', '') LIKE ?`
)

type user struct {
	active   bool
	name     string
	dept     int64
	deptName string
	roles    []role
}

type role struct {
	id          int64
	keys, perms []string
	kind        scope.Kind
}

func (u user) size() (n int) {
	for _, r := range u.roles {
		n += 4 + 2*len(r.perms)
	}
	return n
}

type tables struct {
	db      Querier
	dialect dialect.Dialect
}

func (t tables) user(ctx context.Context, id int64) (u user, err error) {
	err = sqlrun.Each(ctx, t.db, t.dialect, userQuery, []any{id}, func(rows *sql.Rows) error {
		u.active = true
		return rows.Scan(&u.name, &u.dept, &u.deptName)
	})
	if err != nil || !u.active {
		return user{}, err
	}
	if id == administrator {
		u.roles = []role{{keys: []string{"admin"}, perms: []string{auth.AllPerms}, kind: scope.AllRows}}
		return u, nil
	}
	err = sqlrun.Each(ctx, t.db, t.dialect, rolesQuery, []any{id}, func(rows *sql.Rows) error {
		var roleID int64
		var keys, kind, perms string
		if err := rows.Scan(&roleID, &keys, &kind, &perms); err != nil {
			return err
		}
		if len(u.roles) == 0 || u.roles[len(u.roles)-1].id != roleID {
			number, _ := strconv.Atoi(kind) // else 0, which scope refuses
			u.roles = append(u.roles, role{id: roleID, keys: appendList(nil, keys), kind: scope.Kind(number)})
		}
		r := &u.roles[len(u.roles)-1]
		r.perms = appendList(r.perms, perms)
		return nil
	})
	return u, err
}

func appendList(names []string, commaList string) []string {
	for name := range strings.SplitSeq(commaList, ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func (t tables) chosen(ctx context.Context, role int64) (scope.Depts, error) {
	return t.depts(ctx, chosenQuery, role)
}

func (t tables) subtree(ctx context.Context, dept int64) (scope.Depts, error) {
	if dept == 0 {
		return scope.Depts{}, nil // every list of ancestors begins with 0
	}
	ancestors := "',' || ancestors || ','"
	if t.dialect == dialect.MySQL {
		ancestors = "CONCAT(',', ancestors, ',')"
	}
	return t.depts(ctx, fmt.Sprintf(subtreeQuery, ancestors), dept, fmt.Sprintf("%%,%d,%%", dept))
}

func (t tables) depts(ctx context.Context, query string, args ...any) (scope.Depts, error) {
	var ids []int64
	err := sqlrun.Each(ctx, t.db, t.dialect, query, args, func(rows *sql.Rows) error {
		ids = append(ids, 0)
		return rows.Scan(&ids[len(ids)-1])
	})
	return scope.NewDepts(ids...), err
}
