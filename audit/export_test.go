package audit_test

import (
	"context"
	"encoding/csv"
	"errors"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/audit"
)

// A pager is a Reader that is a function.
type pager func(audit.Query) (audit.Page, error)

func (p pager) Find(_ context.Context, q audit.Query) (audit.Page, error) { return p(q) }

func (pager) Get(context.Context, audit.ID) (audit.Record, error) {
	return audit.Record{}, audit.ErrNotFound
}

func exportOne(t *testing.T, r audit.Record) string {
	t.Helper()
	var out strings.Builder
	one := pager(func(audit.Query) (audit.Page, error) { return audit.Page{Records: []audit.Record{r}}, nil })
	if err := audit.ExportCSV(t.Context(), &out, one, audit.Query{}, time.FixedZone("", 8*3600)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestExportIsWhatExcelReads(t *testing.T) {
	got := exportOne(t, audit.Record{
		ID: audit.ID{15: 1}, Time: time.Date(2026, 1, 2, 20, 4, 5, 6e6, time.UTC), Duration: 1500 * time.Microsecond,
		Title: "用户管理", Action: audit.ActionUpdate, User: "7", Addr: netip.MustParseAddr("10.0.0.1"), Args: `{"a":1,"b":2}`,
	})
	want := "\xef\xbb\xbfid,time,duration_ms,kind,action,operator,status,title,method,user,user_name,department,tenant," +
		"http_method,path,address,location,user_agent,request_id,args,result,error\r\n" +
		"00000000-0000-0000-0000-000000000001,2026-01-03 04:04:05.006 +08:00,1.5,operation,update,other,success," +
		`用户管理,,7,,,,,,10.0.0.1,,,,"{""a"":1,""b"":2}",,` + "\r\n"
	if got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestExportedTextStaysText(t *testing.T) {
	cells := map[string]string{"a;=1": "a;'=1", "a\r\n @b": "a\n' @b", "\r=1": "'\n'=1", `a;"=1`: `a;'"=1`}
	for _, guarded := range []string{
		"=1+1", "+1", "-1", "@A1", "  =1", "\t=1", "\tx", "\u3000＝1", "＋1", "－1", "＠a", "\u200b\uFEFF=1", "\u00a0=1",
		"1234567890123456789", "007", "1E5", "3-4", "1.10",
		"TRUE", "false", "Mar-1", "1-mar", "SEPT2", "March 1, 2027", "1:30 PM", "9 a", "2027年1月2日", "2027-01-02T03:04:05Z",
		"$5", "￥5", "(5)", ".5", "5%", "１２", "#N/A",
	} {
		cells[guarded] = "'" + guarded
	}
	for _, plain := range []string{"", "0", "42", "a=b", "张三", "1a", "a; b", "10.0.0.1", "::1", "May", "Mark1", "true story", "/1/2", "[1,2]"} {
		cells[plain] = plain
	}
	for text, want := range cells {
		rows, err := csv.NewReader(strings.NewReader(exportOne(t, audit.Record{
			Title: text, Method: text, User: text, UserName: text, Department: text, Tenant: text, HTTPMethod: text,
			Path: text, Location: text, UserAgent: text, RequestID: text, Args: text, Result: text, Error: text,
		}))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for i := 7; i < len(rows[0]); i++ {
			if got := rows[1][i]; got != want && rows[0][i] != "address" {
				t.Errorf("%s %q: got %q, want %q", rows[0][i], text, got, want)
			}
		}
	}
}

func TestExportStreamsUntilAPageFails(t *testing.T) {
	down := errors.New("down")
	for failing, wantLines := range []int{0, 2, 3} {
		var out strings.Builder
		pages := pager(func(q audit.Query) (audit.Page, error) {
			n := q.Cursor[0]
			if lines := strings.Count(out.String(), "\n"); q.Title != "t" || n > 0 && lines != int(n)+1 {
				t.Errorf("page %d of %q was asked for after %d lines", n, q.Title, lines)
			}
			if int(n) == failing {
				return audit.Page{}, down
			}
			return audit.Page{Records: []audit.Record{{}}, Next: audit.ID{n + 1}}, nil
		})
		err := audit.ExportCSV(t.Context(), &out, pages, audit.Query{Title: "t"}, nil)
		if lines := strings.Count(out.String(), "\n"); !errors.Is(err, down) || lines != wantLines {
			t.Errorf("got %d lines and %v, want %d", lines, err, wantLines)
		}
	}
}

func TestExportFindsTextThoughTheReaderIgnoresIt(t *testing.T) {
	var out strings.Builder
	all := pager(func(audit.Query) (audit.Page, error) {
		return audit.Page{Records: []audit.Record{{Title: "Add user"}, {Title: "Add role"}}}, nil
	})
	err := audit.ExportCSV(t.Context(), &out, all, audit.Query{Text: "ROLE"}, nil)
	if got := out.String(); err != nil || !strings.Contains(got, "Add role") || strings.Contains(got, "Add user") {
		t.Errorf("got %q and %v", got, err)
	}
}
