package console

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
)

type journal struct {
	Backlog  count  `json:"backlog"`
	Shipped  count  `json:"shipped"`
	SetAside count  `json:"set_aside"`
	Bytes    size   `json:"bytes"`
	MaxBytes size   `json:"max_bytes"`
	Outage   string `json:"outage,omitempty"`
	Refusing string `json:"refusing,omitempty"`
}

func (m *monitor) journal(context.Context, string) report {
	trail, _ := audit.Of(m.app)
	if trail == nil {
		return report{}
	}
	s := trail.Stats()
	return report{Journal: &journal{
		count(s.Backlog), count(s.Shipped), count(s.SetAside), size(s.Bytes), size(s.MaxBytes), maskedText(s.Outage), maskedText(s.Refusing),
	}}
}

func addJournals(a, b *journal) *journal {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	join := func(a, b string) string {
		if strings.Contains(a, b) {
			return a
		}
		return strings.TrimSpace(a + "\n" + b)
	}
	return &journal{
		a.Backlog + b.Backlog, a.Shipped + b.Shipped, a.SetAside + b.SetAside, a.Bytes + b.Bytes, a.MaxBytes + b.MaxBytes,
		join(a.Outage, b.Outage), join(a.Refusing, b.Refusing),
	}
}

var auditActions = []action{{
	name: "replay", title: "Replay the audit records that were set aside", kind: audit.ActionImport, unnamed: true, local: true,
	do: func(ctx context.Context, app *weft.App, _ target) (outcome, error) {
		trail, err := audit.Of(app)
		if err != nil {
			return "", weft.Wrap(weft.NotFound, "there is nothing to replay", err)
		}
		switch stored, err := trail.Replay(ctx); {
		case errors.Is(err, audit.ErrRefused):
			return "", weft.Wrap(weft.Conflict, "the sink still refuses records; fix the cause, and replay again", err)
		case stored == 0:
			return "nothing", err
		default:
			return "replayed", err
		}
	},
}}
