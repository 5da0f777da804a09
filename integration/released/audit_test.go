package released

import (
	"bytes"
	"context"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/store/sqlstore"
)

// finds checks that a query gives just these records, each field as it was written.
func finds(t *testing.T, table *sqlstore.Audit, q audit.Query, want ...audit.Record) {
	t.Helper()
	want = slices.SortedFunc(slices.Values(want), func(a, b audit.Record) int { return bytes.Compare(b.ID[:], a.ID[:]) })
	if page, err := table.Find(t.Context(), q); err != nil || !slices.Equal(page.Records, want) {
		t.Errorf("%+v gives\n%+v and %v, want\n%+v", q, page.Records, err, want)
	}
}

func TestAuditRowsAreFound(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *servers.Database) {
		table, all := must(sqlstore.NewAudit(configOf(db), "shop")), records("delivered")
		rename, grant, login, logout := all[0], all[1], all[2], all[3]
		finds(t, table, audit.Query{}, all...)
		finds(t, table, audit.Query{Tenant: "甲公司"}, rename, logout)
		finds(t, table, audit.Query{Statuses: []audit.Status{audit.StatusFailure}}, grant, login)
		finds(t, table, audit.Query{Title: "角色管理", Actions: []audit.Action{audit.ActionGrant}}, grant)
		finds(t, table, audit.Query{UserName: "李四", Kinds: []audit.Kind{audit.KindLogin}}, login)
		finds(t, table, audit.Query{User: "7", From: rename.Time, To: rename.Time.Add(time.Microsecond)}, rename)
		equal(t, "Get", must(table.Get(t.Context(), rename.ID)), rename)

		more := slices.Concat(all, records("undelivered"))
		is(t, table.Write(t.Context(), more), nil)
		finds(t, table, audit.Query{}, more...)
	})
}

func TestRuoYiGetsNoRecordTwice(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *servers.Database) {
		sink := must(sqlstore.NewRuoYi(configOf(db), time.UTC))
		rows := func() (n int) {
			is(t, db.QueryRow("SELECT (SELECT count(*) FROM sys_oper_log) + (SELECT count(*) FROM sys_logininfor)").Scan(&n), nil)
			return n
		}
		is(t, sink.Write(t.Context(), records("delivered")), nil)
		equal(t, "rows after the same records", rows(), 5)
		is(t, sink.Write(t.Context(), slices.Concat(records("delivered"), records("undelivered"))), nil)
		equal(t, "rows after five more", rows(), 10)
	})
}

// The journal also has records that had been delivered or set aside. The table is empty, to show
// that they are not sent again.
func TestJournalShipsAndItsRefusedRecordsAreReplayed(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, file := range must(os.ReadDir("testdata/journal")) {
		data := []byte(fixture("journal/" + file.Name()))
		name, isHex := strings.CutSuffix(file.Name(), ".hex")
		if isHex {
			data = must(hex.AppendDecode(nil, bytes.Join(bytes.Fields(data), nil)))
		}
		is(t, os.WriteFile(filepath.Join(dir, name), data, 0o600), nil)
	}
	empty := servertest.Database(t, shared.Server(t, servers.SQLite))
	table := must(sqlstore.NewAudit(configOf(empty), "shop"))
	app := must(weft.New("shop", audit.Use(audit.Config{Dir: dir, Sink: table, Locate: Locate})))
	start(t, app)
	trail := must(audit.Of(app))
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()

	is(t, trail.Flush(ctx), nil)
	finds(t, table, audit.Query{}, records("undelivered")...)
	equal(t, "records that are set aside", trail.Stats().SetAside, 5)

	equal(t, "replayed records", must(trail.Replay(ctx)), 5)
	finds(t, table, audit.Query{}, slices.Concat(records("undelivered"), records("refused"))...)
	equal(t, "records that are still set aside", trail.Stats().SetAside, 0)
}
