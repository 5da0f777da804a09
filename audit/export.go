package audit

import (
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"strconv"
	"time"
)

// exportPage bounds an export's memory, at 12 MB of the largest records.
const exportPage = 400

// ExportCSV writes all records that match q, newest first, as CSV for Excel: UTF-8
// with a byte order mark, and times in the given zone (UTC if nil). It holds one
// page at a time, ignores q.Limit, and writes nothing if the first page fails.
//
// An apostrophe goes before text that a spreadsheet would take for a formula, or
// would convert, such as a long id, TRUE or Mar-1.
func ExportCSV(ctx context.Context, w io.Writer, from Reader, q Query, zone *time.Location) error {
	q.Limit, zone = exportPage, cmp.Or(zone, time.UTC)
	page, err := from.Find(ctx, q)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(w, "\uFEFF"+csvHeader+"\r\n"); err != nil {
		return err
	}
	out := csv.NewWriter(w)
	out.UseCRLF = true
	hasText := q.TextFilter() // a Reader may be older than Query.Text
	for {
		for i := range page.Records {
			if !hasText(&page.Records[i]) {
				continue
			}
			if err := out.Write(csvRow(&page.Records[i], zone)); err != nil {
				return err
			}
		}
		if out.Flush(); out.Error() != nil || page.Next == (ID{}) {
			return out.Error()
		}
		q.Cursor = page.Next
		if page, err = from.Find(ctx, q); err != nil {
			return err
		}
	}
}

const csvHeader = "id,time,duration_ms,kind,action,operator,status,title,method,user,user_name,department,tenant," +
	"http_method,path,address,location,user_agent,request_id,args,result,error"

func csvRow(r *Record, zone *time.Location) []string {
	row := []string{
		r.ID.String(), r.Time.In(zone).Format("2006-01-02 15:04:05.000 -07:00"),
		strconv.FormatFloat(float64(r.Duration.Microseconds())/1000, 'f', -1, 64),
		r.Kind.String(), r.Action.String(), r.Operator.String(), r.Status.String(),
	}
	addr, _ := r.Addr.MarshalText() // never fails, and is empty for the zero Addr
	for _, text := range [...]string{
		r.Title, r.Method, r.User, r.UserName, r.Department, r.Tenant,
		r.HTTPMethod, r.Path, string(addr), r.Location, r.UserAgent, r.RequestID, r.Args, r.Result, r.Error,
	} {
		row = append(row, csvCell(text))
	}
	return row
}
