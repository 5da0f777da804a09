package sqlstore

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft/audit"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/store/sqlstore"
)

var golden = audit.Record{
	ID:   audit.ID{0x01, 0x9b, 0x7c, 0xa9, 0x8c, 0x88, 0x70, 0x18, 0x80, 15: 1},
	Time: time.Date(2026, 1, 2, 3, 4, 5, 6000, time.UTC), Duration: 1234567, Title: "用户管理", Action: audit.ActionUpdate,
	Operator: audit.OperatorManage, Method: "users.Users.Rename", User: "7", UserName: "若依", Department: "研发",
	Tenant: "acme", HTTPMethod: "PUT", Path: "/users/7", Addr: netip.MustParseAddr("192.0.2.1"), Location: "深圳",
	UserAgent: "curl/8", RequestID: "r-1", Args: `{"name":"😀"}`, Result: "null", Status: audit.StatusFailure, Error: "taken",
}

func ruoyiOn(t testing.TB, db *servers.Database) *sqlstore.RuoYi {
	t.Helper()
	sink, err := sqlstore.NewRuoYi(configOf(db), time.FixedZone("", 8*3600))
	must(t, err)
	return sink
}

func createRuoYi(t testing.TB, db *servers.Database) {
	t.Helper()
	timeType := map[servers.Kind]string{servers.Postgres: "timestamp", servers.MySQL: "datetime", servers.SQLite: "datetime"}[db.Kind]
	run(t, db, fmt.Sprintf(`CREATE TABLE sys_oper_log (title varchar(50), business_type int, method varchar(200),
  request_method varchar(10), operator_type int, oper_name varchar(50), dept_name varchar(50), oper_url varchar(255),
  oper_ip varchar(128), oper_location varchar(255), oper_param varchar(2000), json_result varchar(2000), status int,
  error_msg varchar(2000), oper_time %s, cost_time bigint, CHECK (title <> 'bad'));
CREATE TABLE sys_logininfor (user_name varchar(50), ipaddr varchar(128), login_location varchar(255),
  browser varchar(50), os varchar(50), status char(1), msg varchar(255), login_time %[1]s)`, timeType))
}

// expectRow checks that exactly one row has the given values.
func expectRow(t *testing.T, db *servers.Database, table, values string) {
	t.Helper()
	expect(t, db, "SELECT count(*) FROM "+table+" WHERE "+strings.ReplaceAll(values, ",", " AND"), 1)
}

func TestRuoYiGetsRowsForItsScreens(t *testing.T) {
	eachClient(t, func(t *testing.T, db *servers.Database) {
		createRuoYi(t, db)
		operation, long, login := golden, record(golden.Time, ""), record(golden.Time.Add(999*time.Millisecond), "")
		operation.Args = "{}"
		text := "\x00\xff" + strings.Repeat("😀", 3000)
		long.Title, long.Method, long.HTTPMethod, long.User, long.Department = text, text, text, text, text
		long.Path, long.Location, long.Args, long.Result, long.Error = text, text, text, text, text
		login.Kind, login.UserName, login.Addr, login.Location = audit.KindLogin, "ry", golden.Addr, "深圳"
		login.UserAgent = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 Safari/537.36"
		logout, failed := record(golden.Time, ""), long
		logout.Kind = audit.KindLogout
		failed.ID, failed.Kind, failed.Status, failed.UserAgent, failed.Error = audit.NewID(failed.Time), audit.KindLogin, audit.StatusFailure, text, "密码错误"
		must(t, ruoyiOn(t, db).Write(t.Context(), []audit.Record{operation, long, login, logout, failed}))

		expectRow(t, db, "sys_oper_log", `title = '用户管理', business_type = 2, method = 'users.Users.Rename()', request_method = 'PUT',
			operator_type = 1, oper_name = '若依', dept_name = '研发', oper_url = '/users/7', oper_ip = '192.0.2.1', oper_location = '深圳',
			oper_param = '{}', json_result = 'null', status = 1, error_msg = 'taken', oper_time = '2026-01-02 11:04:05', cost_time = 1`)
		expectRow(t, db, "sys_logininfor", `user_name = 'ry', ipaddr = '192.0.2.1', login_location = '深圳', browser = 'Chrome 120',
			os = 'Windows 10', status = '0', msg = '登录成功', login_time = '2026-01-02 11:04:05'`)
		expectRow(t, db, "sys_logininfor", "status = '0', msg = '退出成功'")
		expectRow(t, db, "sys_logininfor", "status = '1', msg = '密码错误'")
		title := "title"
		if db.Kind == servers.MySQL {
			title = "CAST(title AS BINARY)" // whatever the connection's character set
		}
		expect(t, db, "SELECT "+title+" FROM sys_oper_log WHERE status = 0", "\uFFFD\uFFFD"+strings.Repeat("😀", 48))
	})
}

func TestRuoYiGetsEachRecordOnce(t *testing.T) {
	eachKind(t, func(t *testing.T, db *servers.Database) {
		createRuoYi(t, db)
		sink, records := ruoyiOn(t, db), batch(slices.Repeat([]string{"a"}, 600)...)
		if err := sink.Write(t.Context(), append(batch("bad"), records[0])); !errors.Is(err, audit.ErrRefused) {
			t.Errorf("a broken constraint gave %v", err)
		}
		var writers sync.WaitGroup
		for range 4 {
			writers.Go(func() {
				var err error
				for range 50 {
					if err = sink.Write(t.Context(), slices.Concat(records[:1], records)); err == nil || errors.Is(err, audit.ErrRefused) {
						break
					}
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		writers.Wait()
		expect(t, db, "SELECT count(*) FROM sys_oper_log", 600)
	})
}

func TestReceiptsLastThirtyDaysFromLanding(t *testing.T) {
	eachKind(t, func(t *testing.T, db *servers.Database) {
		createRuoYi(t, db)
		sink, late := ruoyiOn(t, db), []audit.Record{record(time.Now().AddDate(-1, 0, 0), "late")}
		must(t, sink.Write(t.Context(), late))
		run(t, db, "UPDATE weft_ruoyi_receipt SET landed_unix = landed_unix - 29*86400")
		must(t, sink.Write(t.Context(), late))
		run(t, db, "UPDATE weft_ruoyi_receipt SET landed_unix = landed_unix - 2*86400")
		must(t, sink.Write(t.Context(), batch("new")))
		expect(t, db, "SELECT count(*) FROM sys_oper_log", 2)
		expect(t, db, "SELECT count(*) FROM weft_ruoyi_receipt", 1)
	})
}

func TestRuoYiInThreeByteUTF8LosesNoRecord(t *testing.T) {
	t.Parallel()
	db := servertest.Database(t, shared.Server(t, servers.MySQL))
	run(t, db, "ALTER DATABASE "+db.Name+" CHARACTER SET utf8mb3")
	createRuoYi(t, db)
	must(t, ruoyiOn(t, db).Write(t.Context(), batch("中😀")))
	expect(t, db, "SELECT title FROM sys_oper_log", "中\uFFFD")
}
