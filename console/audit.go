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
}

type journal struct {
	Backlog  count  `json:"backlog"`
	Shipped  count  `json:"shipped"`
	SetAside count  `json:"set_aside"`
	Bytes    size   `json:"bytes"`
	MaxBytes size   `json:"max_bytes"`
	Outage   string `json:"outage,omitempty"`
	Refusing string `json:"refusing,omitempty"`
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
}

func recordOf(r audit.Record) record {
	return record{
		r.ID, r.Time, spanOf(r.Duration), r.Kind.String(), r.Action.String(), r.Operator.String(), r.Status.String(),
		r.Title, r.Method, r.User, r.UserName, r.Department, r.Tenant,
		r.HTTPMethod, r.Path, r.Addr, r.Location, r.UserAgent, r.RequestID, r.Args, r.Result, r.Error,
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

var auditActions = []action{{
	name: "replay", title: "Replay the audit records that were set aside", kind: audit.ActionImport, unnamed: true,
	do: func(ctx context.Context, app *weft.App, _ target) (outcome, error) {
		trail, err := audit.Of(app)
		if err != nil {
			return "", weft.Wrap(weft.NotFound, "there is nothing to replay", err)
		}
		switch stored, err := trail.Replay(ctx); {
		case errors.Is(err, audit.ErrRefused):
			return "", weft.Wrap(weft.Conflict, "the sink still refuses records; mend the cause, and replay again", err)
		case stored == 0:
			return "nothing", err
		default:
			return "replayed", err
		}
	},
}}

var errUnsearchable = weft.Errorf(weft.NotFound, "the audit records cannot be searched; give the console an audit.Reader as Config.Audit")

func (c *console) audit(ctx context.Context, query url.Values) (any, error) {
	p := auditPage{Searchable: c.Audit != nil, Records: []record{}}
	if c.trail != nil {
		s := c.trail.Stats()
		p.Journal = &journal{count(s.Backlog), count(s.Shipped), count(s.SetAside), size(s.Bytes), size(s.MaxBytes), errorText(s.Outage), errorText(s.Refusing)}
	}
	if !p.Searchable {
		return p, nil
	}
	q, err := c.parseSearch(query)
	if err != nil {
		return p, err
	}
	found, err := c.Audit.Find(ctx, q)
	for _, r := range found.Records {
		p.Records = append(p.Records, recordOf(r))
	}
	if found.Next != (audit.ID{}) {
		p.Next = found.Next.String()
	}
	return p, err
}

func (c *console) record(ctx context.Context, query url.Values) (any, error) {
	if c.Audit == nil {
		return nil, errUnsearchable
	}
	id, err := parseID(query, "id")
	if err != nil {
		return nil, err
	}
	r, err := c.Audit.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	return recordOf(r), nil
}

func parseID(query url.Values, field string) (audit.ID, error) {
	id, err := audit.ParseID(typed(query, field))
	if err != nil {
		return id, weft.Errorf(weft.Invalid, "%s=%q is not a record's id; follow a link of the audit page", field, query.Get(field))
	}
	return id, nil
}

func (c *console) parseSearch(query url.Values) (audit.Query, error) {
	q := audit.Query{
		User: typed(query, "user"), UserName: typed(query, "user_name"), Tenant: typed(query, "tenant"), Title: typed(query, "title"),
		Limit: pageSize,
	}
	var errs [6]error
	var choices auditPage
	q.From, errs[0] = parseTime(query, "from", c.Zone, 0)
	q.To, errs[1] = parseTime(query, "to", c.Zone, 1)
	q.Kinds, errs[2] = choose(query, "kind", choices.Kinds(), audit.Kind.String)
	q.Actions, errs[3] = choose(query, "action", choices.Actions(), audit.Action.String)
	q.Statuses, errs[4] = choose(query, "status", choices.Statuses(), audit.Status.String)
	if typed(query, "cursor") != "" {
		q.Cursor, errs[5] = parseID(query, "cursor")
	}
	return q, errors.Join(errs[:]...)
}
