package sqlstore

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/weft/weft/audit"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
)

var (
	rows    = flag.Int("rows", 1_000_000, "the largest table of BenchmarkPage and BenchmarkText")
	analyze = flag.Bool("analyze", true, "give BenchmarkPage's planner statistics")
)

// BenchmarkPage times a full page for each filter, from 100,000 rows and from a
// million. The rare values are in the oldest 200 rows alone, where a walk in the
// order of time finds them last.
func BenchmarkPage(b *testing.B) {
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	filters := []struct {
		name string
		audit.Query
	}{
		{"none", audit.Query{}},
		{"time", audit.Query{From: start, To: start.Add(time.Hour)}},
		{"cursor", audit.Query{Title: "title 1", Cursor: audit.NewID(start.Add(time.Hour))}},
		{"user", audit.Query{User: "rare"}},
		{"name", audit.Query{UserName: "rare"}},
		{"tenant", audit.Query{Tenant: "rare"}},
		{"title", audit.Query{Title: "rare"}},
		{"common-title", audit.Query{Title: "title 1"}},
		{"action", audit.Query{Actions: []audit.Action{audit.ActionClean}}},
		{"failure", audit.Query{Statuses: []audit.Status{audit.StatusFailure}}},
		{"success", audit.Query{Statuses: []audit.Status{audit.StatusSuccess}}},
		{"user+status", audit.Query{User: "rare", Statuses: []audit.Status{audit.StatusFailure}}},
	}
	for _, kind := range servers.Kinds() {
		b.Run(string(kind), func(b *testing.B) {
			db := servertest.Database(b, shared.Server(b, kind))
			trail, filled := trailOn(b, db, "shop"), 0
			for size := 100_000; size <= *rows; size *= 10 {
				for filled < size {
					records := make([]audit.Record, 2000)
					for i := range records {
						records[i] = nthRecord(start, filled)
						filled++
					}
					must(b, trail.Write(b.Context(), records))
				}
				if *analyze {
					run(b, db, map[bool]string{true: "ANALYZE TABLE weft_audit", false: "ANALYZE weft_audit"}[kind == servers.MySQL])
				}
				for _, f := range filters {
					b.Run(fmt.Sprint(f.name, "/", size), func(b *testing.B) {
						for b.Loop() {
							if page, err := trail.Find(b.Context(), f.Query); err != nil || len(page.Records) != audit.DefaultLimit {
								b.Fatalf("got %d records, %v", len(page.Records), err)
							}
						}
					})
				}
			}
		})
	}
}

func nthRecord(start time.Time, n int) audit.Record {
	r := record(start.Add(time.Duration(n)*time.Second), fmt.Sprint("title ", n%20))
	r.User, r.UserName, r.Tenant, r.Action = fmt.Sprint(n%500), fmt.Sprint("name ", n%500), fmt.Sprint("tenant ", n%3), audit.Action(n%4)
	if n < 200 {
		r.Title, r.User, r.UserName, r.Tenant, r.Action, r.Status = "rare", "rare", "rare", "rare", audit.ActionClean, audit.StatusFailure
	}
	return r
}

// BenchmarkText times a search for text that no record has: one page, and all pages.
func BenchmarkText(b *testing.B) {
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, kind := range servers.Kinds() {
		b.Run(string(kind), func(b *testing.B) {
			trail := trailOn(b, servertest.Database(b, shared.Server(b, kind)), "shop")
			for filled := 0; filled < *rows; {
				records := make([]audit.Record, 2000)
				for i := range records {
					records[i] = nthRecord(start, filled)
					records[i].Args = fmt.Sprintf(`{"user":{"deptId":103,"userName":"user%d","nickName":"用户%[1]d","email":"user%[1]d@example.com"}}`, filled)
					records[i].Result, records[i].RequestID = fmt.Sprint(filled), records[i].ID.String()
					filled++
				}
				must(b, trail.Write(b.Context(), records))
			}
			pages, slowest := 0, time.Duration(0)
			for b.Loop() {
				for q := (audit.Query{Text: "Nobody"}); ; {
					began := time.Now()
					page, err := trail.Find(b.Context(), q)
					must(b, err)
					pages, slowest = pages+1, max(slowest, time.Since(began))
					if q.Cursor = page.Next; page.Next == (audit.ID{}) {
						break
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed().Milliseconds())/float64(pages), "ms/page")
			b.ReportMetric(float64(slowest.Milliseconds()), "ms/slowest-page")
		})
	}
}
