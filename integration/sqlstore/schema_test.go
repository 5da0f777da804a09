package sqlstore

import (
	"database/sql"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"regexp"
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

func TestNodesSetUpAtOnce(t *testing.T) {
	eachClient(t, func(t *testing.T, db *servers.Database) {
		var nodes sync.WaitGroup
		for range 8 {
			trail, ruoyi := trailOn(t, db, "shop"), ruoyiOn(t, db)
			nodes.Go(func() {
				if err := errors.Join(trail.Write(t.Context(), batch("a")), ruoyi.SetUp(t.Context())); err != nil {
					t.Error(err)
				}
			})
		}
		nodes.Wait()
		expect(t, db, "SELECT count(*) FROM weft_audit", 8)
		expect(t, db, "SELECT count(*) FROM weft_schema", 2)
	})
}

func TestSetUpResumesAfterAnyStatement(t *testing.T) {
	eachKind(t, func(t *testing.T, db *servers.Database) {
		statements := strings.SplitAfter(trailOn(t, db, "shop").Schema(), ";\n")
		for done := range statements {
			run(t, db, strings.Join(statements[:done], ""))
			_, err := trailOn(t, db, "shop").Find(t.Context(), audit.Query{Statuses: []audit.Status{audit.StatusFailure}})
			must(t, err)
			run(t, db, strings.Join(statements, ""))
			expect(t, db, "SELECT count(*) FROM weft_schema", 1)
			run(t, db, "DROP TABLE weft_audit;\nDROP TABLE weft_schema")
		}
	})
}

func TestNewerSchemaIsRefused(t *testing.T) {
	eachKind(t, func(t *testing.T, db *servers.Database) {
		trail := trailOn(t, db, "shop")
		run(t, db, trail.Schema()+"INSERT INTO weft_schema VALUES ('audit', 99)")
		err := trail.Write(t.Context(), batch("a"))
		if !errors.Is(err, sqlstore.ErrNewerSchema) || errors.Is(err, audit.ErrRefused) || !strings.Contains(err.Error(), "version 99") {
			t.Errorf("got %v", err)
		}
		expect(t, db, "SELECT count(*) FROM weft_audit", 0)
		must(t, ruoyiOn(t, db).SetUp(t.Context())) // another component
	})
}

func TestCurrentSchemaNeedsNoRightToChangeIt(t *testing.T) {
	t.Parallel()
	db := servertest.Database(t, shared.Server(t, servers.Postgres))
	run(t, db, fmt.Sprintf("CREATE USER %s PASSWORD 'p';\nREVOKE CREATE ON SCHEMA public FROM PUBLIC", db.Name))
	limited := *db
	limited.DB = servertest.Keep(sql.Open("pgx", regexp.MustCompile("//.*@").ReplaceAllString(db.DSN, "//"+db.Name+":p@")))(t)
	trail := trailOn(t, &limited, "shop")
	if err := trail.Write(t.Context(), batch("a")); err == nil || errors.Is(err, audit.ErrRefused) || !strings.Contains(err.Error(), "by hand") {
		t.Errorf("without tables, got %v", err)
	}
	run(t, db, trail.Schema()+fmt.Sprintf("GRANT SELECT ON weft_schema TO %s;\nGRANT SELECT, INSERT ON weft_audit TO %[1]s", db.Name))
	must(t, trail.Write(t.Context(), batch("a")))
	expect(t, db, "SELECT count(*) FROM weft_audit", 1)
}

var golden = audit.Record{
	ID:   audit.ID{0x01, 0x9b, 0x7c, 0xa9, 0x8c, 0x88, 0x70, 0x18, 0x80, 15: 1},
	Time: time.Date(2026, 1, 2, 3, 4, 5, 6000, time.UTC), Duration: 1234567, Title: "用户管理", Action: audit.ActionUpdate,
	Operator: audit.OperatorManage, Method: "users.Users.Rename", User: "7", UserName: "若依", Department: "研发",
	Tenant: "acme", HTTPMethod: "PUT", Path: "/users/7", Addr: netip.MustParseAddr("192.0.2.1"), Location: "深圳",
	UserAgent: "curl/8", RequestID: "r-1", Args: `{"name":"😀"}`, Result: "null", Status: audit.StatusFailure, Error: "taken",
}

// The dumps were made by each database's own tool. They must never be changed.
func TestVersionOneOpens(t *testing.T) {
	eachKind(t, func(t *testing.T, db *servers.Database) {
		dump, err := os.ReadFile("testdata/version1_" + string(db.Kind) + ".sql")
		must(t, err)
		run(t, db, string(dump))
		trail := trailOn(t, db, "shop")
		must(t, trail.Write(t.Context(), append(batch("new"), golden)))
		page, err := trail.Find(t.Context(), audit.Query{User: "7", From: golden.Time, To: golden.Time.Add(time.Microsecond)})
		if err != nil || !slices.Equal(page.Records, []audit.Record{golden}) {
			t.Errorf("got %+v, %v", page, err)
		}
		expect(t, db, "SELECT count(*) FROM weft_audit", 2)
		must(t, ruoyiOn(t, db).SetUp(t.Context()))
		expect(t, db, "SELECT count(*) FROM weft_ruoyi_receipt", 1)
	})
}
