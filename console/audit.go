package console

import (
	"context"
	"errors"
	"net/netip"
	"net/url"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
)

type auditPage struct {
	Journal    *journal `json:"journal"` // nil without a trail, and for a tenant's operator
	Searchable bool     `json:"searchable"`
	Records    []record `json:"records"`
	Next       string   `json:"next,omitempty"` // the cursor= of the older records
	// SearchedTo is where a search for text has stopped, before it could fill the page.
	SearchedTo time.Time `json:"searched_to,omitzero"`
}

type record struct {
	ID         audit.ID   `json:"id"`
	Time       time.Time  `json:"time"`
	Took       span       `json:"took_seconds"`
	Kind       string     `json:"kind"`
	Action     string     `json:"action"`
	Operator   string     `json:"operator"`
	Status     string     `json:"status"`
	Title      string     `json:"title"`
	Method     string     `json:"method"`
	User       string     `json:"user"`
	UserName   string     `json:"user_name"`
	Department string     `json:"department"`
	Tenant     string     `json:"tenant"`
	HTTPMethod string     `json:"http_method"`
	Path       string     `json:"path"`
	Addr       netip.Addr `json:"address"`
	Location   string     `json:"location"`
	UserAgent  string     `json:"user_agent"`
	RequestID  string     `json:"request_id"`
	Args       string     `json:"args"`
	Result     string     `json:"result"`
	Error      string     `json:"error"`
	Subject    string     `json:"subject"`
}

func recordOf(r audit.Record, q audit.Query) record {
	return record{
		r.ID, r.Time, spanOf(r.Duration), r.Kind.String(), r.Action.String(), r.Operator.String(), r.Status.String(),
		r.Title, r.Method, r.User, r.UserName, r.Department, r.Tenant,
		r.HTTPMethod, r.Path, r.Addr, r.Location, r.UserAgent, r.RequestID, r.Args, r.Result, r.Error, subjectOf(&r, q),
	}
}

// Kinds, Actions and Statuses are the choices of the search.
func (auditPage) Kinds() []audit.Kind      { return upTo(audit.KindLogout) }
func (auditPage) Actions() []audit.Action  { return upTo(audit.ActionClean) }
func (auditPage) Statuses() []audit.Status { return upTo(audit.StatusFailure) }

func upTo[T ~uint8](last T) (all []T) {
	for value := range last + 1 {
		all = append(all, value)
	}
	return all
}

var errUnsearchable = weft.Errorf(weft.NotFound, "the audit records cannot be searched; give the console an audit.Reader as Config.Audit")

func (v *view) audit(ctx context.Context, query url.Values) (any, error) {
	p := auditPage{Journal: v.Journal, Searchable: v.Audit != nil, Records: []record{}}
	if !p.Searchable {
		return p, nil
	}
	q, err := parseSearch(query, v.Zone)
	if err != nil {
		return p, err
	}
	err = p.fill(ctx, v.Audit, q)
	return p, err
}

// searchTime is how long a page goes on searching for text, before it offers to continue.
const searchTime = 3 * time.Second

func (p *auditPage) fill(ctx context.Context, from audit.Reader, q audit.Query) error {
	hasText := q.TextFilter() // a Reader may be older than Query.Text
	for began := time.Now(); ; {
		found, err := from.Find(ctx, q)
		if err != nil {
			return err
		}
		for _, r := range found.Records {
			if hasText(&r) {
				p.Records = append(p.Records, recordOf(r, q))
			}
		}
		if p.Next = ""; found.Next == (audit.ID{}) {
			return nil
		}
		p.Next, q.Cursor, q.Limit = found.Next.String(), found.Next, pageSize-len(p.Records)
		if q.Text == "" || q.Limit <= 0 {
			return nil
		}
		if time.Since(began) >= searchTime {
			p.SearchedTo = found.Next.Time()
			return nil
		}
	}
}

func (v *view) record(ctx context.Context, query url.Values) (any, error) {
	if v.Audit == nil {
		return nil, errUnsearchable
	}
	id, err := parseID(query, "id")
	if err != nil {
		return nil, err
	}
	r, err := v.Audit.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	return recordOf(r, audit.Query{}), nil
}

func parseID(query url.Values, field string) (audit.ID, error) {
	id, err := audit.ParseID(typed(query, field))
	if err != nil {
		return id, weft.Errorf(weft.Invalid, "%s=%q is not a record's id; follow a link of the audit page", field, query.Get(field))
	}
	return id, nil
}

func parseSearch(query url.Values, zone *time.Location) (audit.Query, error) {
	q := audit.Query{
		User: typed(query, "user"), UserName: typed(query, "user_name"), Tenant: typed(query, "tenant"), Title: typed(query, "title"),
		Text: typed(query, "q"), Limit: pageSize,
	}
	var errs [6]error
	var choices auditPage
	q.From, errs[0] = parseTime(query, "from", zone, 0)
	q.To, errs[1] = parseTime(query, "to", zone, 1)
	q.Kinds, errs[2] = choose(query, "kind", choices.Kinds(), audit.Kind.String)
	q.Actions, errs[3] = choose(query, "action", choices.Actions(), audit.Action.String)
	q.Statuses, errs[4] = choose(query, "status", choices.Statuses(), audit.Status.String)
	if typed(query, "cursor") != "" {
		q.Cursor, errs[5] = parseID(query, "cursor")
	}
	return q, errors.Join(errs[:]...)
}
