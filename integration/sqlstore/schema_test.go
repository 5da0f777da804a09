package sqlstore

import (
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"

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
