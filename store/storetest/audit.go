package storetest

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
)

// An AuditStore keeps an App's records and finds them again.
type AuditStore interface {
	audit.Sink
	audit.Reader
}

// Audit checks a store of audit records. open returns the store of the App with
// the given name, and is called once for each node.
func Audit(t *testing.T, open func(app string) (AuditStore, error)) {
	t.Helper()
	tests := suite{}
	for name, test := range map[string]func(trail){
		"EveryFieldComesBack":     fieldsComeBack,
		"AnyTextIsStored":         anyTextIsStored,
		"RecordsAreStoredOnce":    recordsAreStoredOnce,
		"LargeBatchesAreStored":   largeBatchesAreStored,
		"QueriesMatchAModel":      queriesMatchModel,
		"TextIsFoundInParts":      textIsFound,
		"TextIsFoundFarBack":      textIsFoundFarBack,
		"PagesIgnoreNewRecords":   pagesIgnoreNewRecords,
		"AppsAndTenantsStayApart": trailsStayApart,
	} {
		tests[name] = func(f *fleet) { test(openTrail(f, open)) }
	}
	tests.run(t, weft.Options(), oneNode)
}

type trail struct {
	*fleet
	AuditStore
	open func(string) (AuditStore, error)
}

func openTrail(f *fleet, open func(string) (AuditStore, error)) trail {
	f.Helper()
	store, err := open(f.name)
	f.must(err)
	return trail{f, store, open}
}

// deliver writes as the journal does, which tries again after a deadlock.
func (tr trail) deliver(records ...audit.Record) {
	tr.Helper()
	var err error
	for range 10 {
		if err = tr.Write(tr.Context(), records); err == nil {
			return
		}
	}
	tr.Error(err)
}

// expect pages through a query's result, which is want in reverse.
func (tr trail) expect(q audit.Query, want ...audit.Record) {
	tr.Helper()
	var got []audit.Record
	for next := q; ; {
		page, err := tr.Find(tr.Context(), next)
		tr.must(err)
		if got, next.Cursor = append(got, page.Records...), page.Next; page.Next == (audit.ID{}) {
			break
		}
		if q.Text == "" && (q.Limit > 0 && len(page.Records) != q.Limit || len(got) >= len(want)) || len(got) > len(want) {
			tr.Fatalf("%+v: a page of %d has a successor, after %d of %d records", q, len(page.Records), len(got), len(want))
		}
	}
	if slices.Reverse(got); !slices.Equal(got, want) {
		tr.Errorf("%+v: got %d records, want %d:\n%.900s\n%.900s", q, len(got), len(want), fmt.Sprint(got), fmt.Sprint(want))
	}
}

// recordAt returns a record whose time is n microseconds after a fixed one.
func recordAt(n int) audit.Record {
	at := time.Date(2026, 3, 8, 2, 30, 0, 999_900_000, time.UTC).Add(time.Duration(n) * time.Microsecond)
	return audit.Record{ID: audit.NewID(at), Time: at}
}

func fieldsComeBack(tr trail) {
	bare, r := recordAt(0), recordAt(1)
	r = audit.Record{
		ID: r.ID, Time: r.Time, Kind: audit.KindLogout, Duration: 100*time.Hour + 1, Title: "用户管理",
		Action: audit.ActionClean, Operator: audit.OperatorMobile, Method: "users.Users.Rename",
		User: "7", UserName: "若依", Department: "研发", Tenant: "acme", HTTPMethod: "PUT", Path: "/users/7?a=b",
		Addr: netip.MustParseAddr("2001:db8::1"), Location: "深圳", UserAgent: "curl/8", RequestID: "r-1",
		Args: `{"id":7}`, Result: `"ok"`, Status: audit.StatusFailure, Error: "no",
	}
	tr.deliver()
	tr.deliver(bare, r)
	tr.expect(audit.Query{}, bare, r)
	got, err := tr.Get(tr.Context(), r.ID)
	tr.must(err)
	equal(tr.fleet, "the record", got, r)
	_, err = tr.Get(tr.Context(), recordAt(1).ID)
	equal(tr.fleet, "the code for an unknown id", weft.CodeOf(err), weft.NotFound)
}

func anyTextIsStored(tr trail) {
	texts := map[string]string{"a\x00b": "a\uFFFDb", "a\xffb\xe4\xb8": "a\uFFFDb\uFFFD"}
	for _, kept := range []string{"😀𠮷", "😁𠮷", "NULL", `{"a",b}\`, `\"`, "' OR ''='", "? $1 %_", "a", "A", "a ", " ", "\r\n\t"} {
		texts[kept] = kept
	}
	var want []audit.Record
	for given, stored := range texts {
		r := recordAt(len(want))
		r.Title, r.User, r.Args = given, given, given
		tr.deliver(r)
		r.Title, r.User, r.Args = stored, stored, stored
		want = append(want, r)
	}
	for _, r := range want {
		tr.expect(audit.Query{Title: r.Title}, r)
		tr.expect(audit.Query{Title: r.Title, User: r.User}, r)
	}
	tr.expect(audit.Query{Title: "\x00\xff"})
}

func textIsFound(tr trail) {
	r := []audit.Record{recordAt(0), recordAt(1), recordAt(2), recordAt(3), recordAt(4)}
	r[0].Title, r[0].Args = "Add user", `{"nickName":"小王 Élodie😀"}`
	r[1].Result, r[1].RequestID = `{"share":"100%"}`, "Req-ABC"
	r[2].Args = `{"path":"C:\\temp","said":"\"hi\"","a_b":1}`
	r[3].Args, r[3].Tenant = `{"axb":"1000 😁 elodie"}`, "acme"
	r[4].UserName, r[4].Error = "小王", "user"
	tr.deliver(r...)
	for text, want := range map[string][]audit.Record{
		"小王": r[:1], "éLODIE": r[:1], "😀": r[:1], "D USER": r[:1], "ｕｓｅｒ": r[:1], "q-abc": r[1:2], "100%": r[1:2], "%": r[1:2],
		"a_b": r[2:3], `\`: r[2:3], `c:\temp`: r[2:3], `"hi"`: r[2:3], "100": {r[1], r[3]}, "' OR ''='": nil, "\x00\xff": nil,
	} {
		tr.expect(audit.Query{Text: text, Limit: 1}, want...)
	}
	page, err := tr.Find(tr.as("acme", "7"), audit.Query{Text: "100"})
	tr.must(err)
	equal(tr.fleet, "a tenant's matches", page.Records, r[3:4])
	_, err = tr.Find(tr.Context(), audit.Query{Text: strings.Repeat("a", audit.MaxTextBytes+1)})
	equal(tr.fleet, "the code for too long a text", weft.CodeOf(err), weft.Invalid)
}

// A store that ends its pages early must skip no record where it stops.
func textIsFoundFarBack(tr trail) {
	const total = 5200
	var all, want []audit.Record
	for i := range total {
		r := recordAt(i)
		if back := total - i; i == 0 || back > 1 && back%1000 <= 1 {
			r.Args = `"needle"`
			want = append(want, r)
		}
		all = append(all, r)
	}
	tr.deliver(all...)
	tr.expect(audit.Query{Text: "Needle"}, want...)
}

func recordsAreStoredOnce(tr trail) {
	var records []audit.Record
	for i := range 200 {
		records = append(records, recordAt(i))
	}
	nodes := []trail{tr, openTrail(tr.fleet, tr.open)}
	together(4, func(i int) {
		for batch := range slices.Chunk(records, 30+7*i) {
			nodes[i%2].deliver(batch...)
		}
	})
	changed, last := records[0], recordAt(200)
	changed.Title = "changed"
	tr.deliver(changed, last, last)
	tr.expect(audit.Query{}, append(records, last)...)
}

// The first batch is past 65,535 parameters, and the second past 16 MiB.
func largeBatchesAreStored(tr trail) {
	text, data := strings.Repeat("😀", audit.MaxTextBytes/4), strings.Repeat(`"\中中`, audit.MaxDataBytes/8)
	var records []audit.Record
	for i := range 3700 {
		r := recordAt(i)
		if i >= 3000 {
			r.Title, r.User, r.Tenant, r.Args, r.Result, r.Error = text, text, text, data, data, data
		}
		records = append(records, r)
	}
	tr.deliver(records[:3000]...)
	tr.deliver(records[3000:]...)
	tr.expect(audit.Query{Limit: audit.MaxLimit}, records...)
}

func queriesMatchModel(tr trail) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func() string { return []string{"", "", "a", "中"}[random.IntN(4)] }
	var records []audit.Record
	for i := range 300 {
		r := recordAt(i)
		r.User, r.UserName, r.Tenant, r.Title = word(), word(), word(), word()
		r.Kind, r.Action, r.Status = audit.Kind(random.IntN(3)), audit.Action(random.IntN(10)), audit.Status(random.IntN(2))
		records = append(records, r)
	}
	tr.deliver(records...)
	for i := range 60 {
		q := audit.Query{Limit: 10 + random.IntN(30), Kinds: some[audit.Kind](random, 3), Actions: some[audit.Action](random, 10), Statuses: some[audit.Status](random, 2)}
		if i%2 == 0 {
			q.User, q.UserName, q.Tenant, q.Title = word(), word(), word(), word()
		}
		if i%5 < 2 {
			q.Text = word()
		}
		if i%3 == 0 {
			q.From = recordAt(random.IntN(150)).Time.Add(time.Duration(random.IntN(2))).In(time.FixedZone("", 8*3600))
			q.To = recordAt(150 + random.IntN(150)).Time.Add(time.Duration(random.IntN(2)))
		}
		tr.expect(q, slices.DeleteFunc(slices.Clone(records), func(r audit.Record) bool { return !matches(q, r) })...)
	}
}

func some[T ~uint8](random *rand.Rand, of int) (values []T) {
	for range random.IntN(4) - 1 {
		values = append(values, T(random.IntN(of)))
	}
	return values
}

func matches(q audit.Query, r audit.Record) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	return is(q.User, r.User) && is(q.UserName, r.UserName) && is(q.Tenant, r.Tenant) && is(q.Title, r.Title) && strings.Contains(r.Title, q.Text) &&
		among(q.Kinds, r.Kind) && among(q.Actions, r.Action) && among(q.Statuses, r.Status) &&
		!r.Time.Before(q.From) && (q.To.IsZero() || r.Time.Before(q.To))
}

func among[T comparable](values []T, value T) bool {
	return len(values) == 0 || slices.Contains(values, value)
}

func pagesIgnoreNewRecords(tr trail) {
	records := []audit.Record{recordAt(0), recordAt(0), recordAt(0), recordAt(0)} // of one instant
	slices.SortFunc(records, func(a, b audit.Record) int { return slices.Compare(a.ID[:], b.ID[:]) })
	tr.deliver(records...)
	page, err := tr.Find(tr.Context(), audit.Query{Limit: 2})
	tr.must(err)
	tr.deliver(recordAt(1))
	tr.expect(audit.Query{Limit: 2, Cursor: page.Next}, records[:2]...)
}

func trailsStayApart(tr trail) {
	ours, theirs := recordAt(0), recordAt(1)
	ours.Tenant, theirs.Tenant = "acme", "acme "
	tr.deliver(ours, theirs)
	stranger := openTrail(tr.stranger(), tr.open)
	stranger.expect(audit.Query{})
	_, err := stranger.Get(tr.Context(), ours.ID)
	equal(tr.fleet, "the code for another App's record", weft.CodeOf(err), weft.NotFound)

	ctx := tr.as("acme", "7")
	page, err := tr.Find(ctx, audit.Query{})
	tr.must(err)
	equal(tr.fleet, "a tenant's records", page.Records, []audit.Record{ours})
	_, err = tr.Get(ctx, theirs.ID)
	equal(tr.fleet, "the code for another tenant's record", weft.CodeOf(err), weft.NotFound)
	_, err = tr.Find(ctx, audit.Query{Tenant: theirs.Tenant})
	equal(tr.fleet, "the code for asking after another tenant", weft.CodeOf(err), weft.Forbidden)
}
