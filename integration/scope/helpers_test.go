package scope

import (
	"context"
	"slices"
	"testing"

	"gorm.io/driver/mysql"
	"gorm.io/driver/postgres"
	"gorm.io/driver/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/scope"
	"github.com/weft/weft/scope/ruoyi"
	"github.com/weft/weft/wefttest"
)

var shared servertest.Shared

func TestMain(m *testing.M) {
	defer shared.Close()
	m.Run()
}

// The users.
const (
	admin       = 1
	seesAll     = 2
	chosen      = 3 // departments 2, 110 and the disabled 13
	ownDept     = 4 // department 10
	colleague   = 5 // the same
	below       = 6 // department 10 and below
	ownRows     = 7
	mixed       = 8  // chosen departments and own rows
	narrowed    = 9  // own department, and broad roles that do not count
	noDept      = 10 // department 0
	noRole      = 11
	unknownKind = 12
	disabled    = 13
	deleted     = 14
	deadDept    = 15 // in a disabled department
	wildcard    = 16 // all rows, by a role whose one menu is *:*:*
)

const flags = "status char(1) DEFAULT '0', del_flag char(1) DEFAULT '0'"

// Each order has the id of its department, except those from 1000.
var schema = []string{
	"CREATE TABLE sys_user (user_id bigint PRIMARY KEY, dept_id bigint, user_name varchar(30) DEFAULT '若依', " + flags + ")",
	"CREATE TABLE sys_dept (dept_id bigint PRIMARY KEY, ancestors varchar(50), dept_name varchar(30) DEFAULT '研发部', " + flags + ")",
	"CREATE TABLE sys_role (role_id bigint PRIMARY KEY, role_key varchar(100), data_scope char(1), " + flags + ")",
	"CREATE TABLE sys_menu (menu_id bigint PRIMARY KEY, perms varchar(100), status char(1))",
	"CREATE TABLE sys_user_role (user_id bigint, role_id bigint)",
	"CREATE TABLE sys_role_menu (role_id bigint, menu_id bigint)",
	"CREATE TABLE sys_role_dept (role_id bigint, dept_id bigint)",
	"CREATE TABLE orders (id bigint PRIMARY KEY, dept_id bigint, user_id bigint, title varchar(30) DEFAULT 'new')",
	`INSERT INTO sys_dept (dept_id, ancestors) VALUES (1, '0'), (2, '0,1'), (10, '0,1'), (11, '0,1,10'), (12, '0,1,10,11'),
		(13, '0,1,10'), (14, '0,1,10'), (110, '0,1'), (111, '0,1,110'), (100, '0,1'), (101, '0,1,100')`,
	`INSERT INTO sys_user (user_id, dept_id) VALUES (1, 1), (2, 2), (3, 10), (4, 10), (5, 10), (6, 10), (7, 10), (8, NULL),
		(9, 10), (10, 0), (11, 10), (12, 10), (13, 10), (14, 10), (15, 13), (16, 10)`,
	`INSERT INTO sys_role (role_id, role_key, data_scope) VALUES (1, 'all', '1'), (2, 'chosen', '2'), (3, 'dept', '3'), (4, 'below', '4'),
		(5, 'own', '5'), (6, 'other', '1'), (7, 'disabled', '1'), (8, 'deleted', '1'), (9, 'odd', 'x'), (10, 'hidden', '1'), (11, 'wild', '1')`,
	"INSERT INTO sys_menu VALUES (1, 'order:list, order:edit', '0'), (2, 'order:list:other', '0'), (3, 'order:list', '1'), (4, NULL, '0'), (5, '*:*:*', '0')",
	"INSERT INTO sys_role_menu VALUES (1, 1), (2, 1), (3, 1), (3, 4), (4, 1), (5, 1), (6, 2), (7, 1), (8, 1), (9, 1), (10, 3), (11, 5)",
	"INSERT INTO sys_role_dept VALUES (2, 2), (2, 110), (2, 13), (3, 100)",
	`INSERT INTO sys_user_role VALUES (2, 1), (3, 2), (4, 3), (5, 3), (6, 4), (7, 5), (8, 2), (8, 5), (9, 3), (9, 6), (9, 7), (9, 8), (9, 10),
		(10, 3), (10, 4), (12, 9), (13, 1), (14, 1), (15, 4), (16, 11)`,
	"UPDATE sys_dept SET status = '1' WHERE dept_id = 13",
	"UPDATE sys_dept SET del_flag = '2' WHERE dept_id = 14",
	"UPDATE sys_role SET status = '1' WHERE role_id = 7",
	"UPDATE sys_role SET del_flag = '2' WHERE role_id = 8",
	"UPDATE sys_user SET status = '1' WHERE user_id = 13",
	"UPDATE sys_user SET del_flag = '2' WHERE user_id = 14",
	"INSERT INTO orders (id, dept_id) SELECT dept_id, dept_id FROM sys_dept",
	"INSERT INTO orders (id, dept_id, user_id) VALUES (1000, 0, 0), (1007, 100, 7), (1008, 100, 8)",
}

var everything = []int64{1, 2, 10, 11, 12, 13, 14, 100, 101, 110, 111, 1000, 1007, 1008}

// visible is what each user with the permission may list.
var visible = map[int64][]int64{
	admin: everything, seesAll: everything, chosen: {2, 13, 110}, ownDept: {10}, colleague: {10}, below: {10, 11, 12, 13, 14},
	ownRows: {1007}, mixed: {2, 13, 110, 1008}, narrowed: {10}, noDept: nil, deadDept: {13}, wildcard: nil,
}

type shop struct {
	*Orders
	t         testing.TB
	sql       *servers.Database
	directory *ruoyi.Directory
}

func eachShop(t *testing.T, test func(*testing.T, *shop)) {
	shared.Each(t, func(t *testing.T, server servers.Server) { test(t, newShop(t, server)) })
}

func newShop(t testing.TB, server servers.Server) *shop {
	s := &shop{t: t, sql: servertest.Database(t, server)}
	s.exec(schema...)
	var err error
	s.directory, err = ruoyi.New(ruoyi.Config{DB: s.sql.DB, Dialect: server.Kind().Dialect()})
	must(t, err)
	app := wefttest.New(t, scope.Use(s.directory))
	db, err := datasource.New(app, datasource.Source{Name: "main", DB: s.sql.DB})
	must(t, err)
	orm, err := gorm.Open(map[servers.Kind]gorm.Dialector{
		servers.Postgres: postgres.New(postgres.Config{Conn: db}),
		servers.MySQL:    mysql.New(mysql.Config{Conn: db}),
		servers.SQLite:   sqlite.New(sqlite.Config{Conn: db}),
	}[server.Kind()], &gorm.Config{Logger: logger.Discard})
	must(t, err)
	s.Orders, err = NewOrders(app, db, orm, server.Kind().Dialect())
	must(t, err)
	return s
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *shop) exec(statements ...string) {
	s.t.Helper()
	for _, statement := range statements {
		_, err := s.sql.ExecContext(s.t.Context(), statement)
		must(s.t, err)
	}
}

func (s *shop) as(user int64) context.Context {
	s.t.Helper()
	caller, err := s.directory.Caller(s.t.Context(), user)
	must(s.t, err)
	return weft.WithCaller(s.t.Context(), caller)
}

type lister = func(context.Context) ([]int64, error)

func (s *shop) expect(ctx context.Context, list lister, want []int64) {
	s.t.Helper()
	if got, err := list(ctx); !slices.Equal(got, want) || err != nil {
		s.t.Errorf("user %q got %v, %v; want %v", weft.CallerFrom(ctx).User, got, err, want)
	}
}

func (s *shop) renamed(ctx context.Context) ([]int64, error) {
	return s.ids(ctx, "SELECT id FROM orders WHERE title = 'renamed' ORDER BY id")
}
