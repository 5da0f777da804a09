package main

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/integration/released"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/store/sqlstore"
)

// writeAudit leaves records in the tables, in the set-aside file and in the journal. It saves
// each group as that version itself delivers it.
func writeAudit(databases []*servers.Database) {
	var tables []audit.Sink
	for _, db := range databases {
		must(db.Exec(`CREATE TABLE sys_oper_log (title varchar(50), business_type int, method varchar(200), request_method varchar(10),
  operator_type int, oper_name varchar(50), dept_name varchar(50), oper_url varchar(255), oper_ip varchar(128), oper_location varchar(255),
  oper_param varchar(2000), json_result varchar(2000), status int, error_msg varchar(2000), oper_time timestamp NULL, cost_time bigint)`))
		must(db.Exec(`CREATE TABLE sys_logininfor (user_name varchar(50), ipaddr varchar(128), login_location varchar(255),
  browser varchar(50), os varchar(50), status char(1), msg varchar(255), login_time timestamp NULL)`))
		tables = append(tables, must(sqlstore.NewAudit(configOf(db), "shop")), must(sqlstore.NewRuoYi(configOf(db), time.FixedZone("", 8*3600))))
	}
	dir := must(os.MkdirTemp("", "journal"))
	defer os.RemoveAll(dir)

	var got collector
	var failure atomic.Pointer[error]
	app, trail := startTrail(dir, audit.SinkFunc(func(ctx context.Context, batch []audit.Record) error {
		if err := failure.Load(); err != nil {
			return *err
		}
		for _, table := range tables {
			check(table.Write(ctx, batch))
		}
		return got.Write(ctx, batch)
	}))
	act(app, trail)
	check(trail.Flush(ctx))
	got.save("delivered.jsonl")

	failure.Store(new(fmt.Errorf("标题太长: %w", audit.ErrRefused)))
	act(app, trail)
	check(trail.Flush(ctx))
	failure.Store(new(errors.New("the database is down")))
	act(app, trail)
	_ = app.Stop(ctx) // it may report the backlog

	check(os.RemoveAll("journal"))
	check(os.Mkdir("journal", 0o755))
	save("journal/set-aside.jsonl", string(must(os.ReadFile(filepath.Join(dir, "set-aside.jsonl")))))
	for _, segment := range must(filepath.Glob(filepath.Join(dir, "*.journal"))) {
		var text strings.Builder
		for line := range slices.Chunk(must(os.ReadFile(segment)), 64) {
			fmt.Fprintln(&text, hex.EncodeToString(line))
		}
		save("journal/"+filepath.Base(segment)+".hex", text.String())
	}

	app, trail = startTrail(dir, &got)
	check(trail.Flush(ctx))
	got.save("undelivered.jsonl")
	must(trail.Replay(ctx))
	got.save("refused.jsonl")
	check(app.Stop(ctx))
}

func startTrail(dir string, sink audit.Sink) (*weft.App, *audit.Trail) {
	app := must(weft.New("shop", audit.Use(audit.Config{Dir: dir, Sink: sink, Locate: released.Locate})))
	check(app.Start(ctx))
	return app, must(audit.Of(app))
}

// act makes five records: a success, a failure, a failed login, a logout, and a call by nobody.
func act(app *weft.App, trail *audit.Trail) {
	ann := weft.WithCaller(ctx, weft.Caller{
		User: "7", Name: "若依", Tenant: "甲公司", Department: "研发部", Addr: netip.MustParseAddr("192.0.2.1"), RequestID: "r-1",
		Request: &weft.Request{Method: "PUT", Path: "/用户/7", Query: "a=1&token=secret", UserAgent: "curl/8"},
	})
	bo := weft.WithCaller(ctx, weft.Caller{User: "8", Name: "O'Bo", Tenant: "acme", Addr: netip.MustParseAddr("2001:db8::1")})
	do := func(ctx context.Context, op audit.Operation, args any, err error) {
		_, _ = audit.Do(ctx, must(audit.New(app, op)), args, func(context.Context) (any, error) { return args, err })
	}
	do(ann, audit.Operation{Title: "用户管理", Action: audit.ActionUpdate, Method: "users.Users.Rename"},
		map[string]string{"name": "张三 😀 \"𠮷\"", "password": "hunter22"}, nil)
	do(bo, audit.Operation{Title: "角色管理", Action: audit.ActionGrant, Operator: new(audit.OperatorMobile)}, []int{1, 2}, errors.New("没有权限"))
	_, _ = trail.Login(bo, "李四", func(context.Context) (weft.Caller, error) { return weft.Caller{}, errors.New("密码错误") })
	trail.Logout(ann)
	do(ctx, audit.Operation{Title: "Purge", Action: audit.ActionClean}, nil, nil)
}

type collector struct {
	mu      sync.Mutex
	records []audit.Record
}

func (c *collector) Write(_ context.Context, batch []audit.Record) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.records = append(c.records, batch...)
	return nil
}

func (c *collector) save(name string) {
	var text strings.Builder
	for _, r := range c.records {
		check(json.NewEncoder(&text).Encode(r))
	}
	save(name, text.String())
	c.records = nil
}
