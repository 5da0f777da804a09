package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/weft/weft/audit"
)

const (
	exportName = "audit.csv"
	// An export takes as long as it needs, whatever the server allows other requests, unless its client stops reading for this long.
	exportStall = 5 * time.Minute
)

// export sends every record that matches the search, and is itself recorded.
func (c *console) export(v *visit) {
	out := &download{w: v.w, name: fmt.Sprintf("%s-audit-%s.csv", c.app.Name(), time.Now().In(c.Zone).Format("20060102-150405"))}
	v.query.Del("cursor")
	ctx, cancel := withoutDeadline(v.r.Context())
	defer cancel()
	out.setDeadline(time.Time{}) // the search for the first record may be long
	q, err := parseSearch(v.query, c.Zone)
	if c.Audit == nil {
		err = errUnsearchable
	}
	if err = cmp.Or(c.checkOrigin(v.r), err); err == nil {
		_, err = audited(ctx, c, "Export the audit trail", audit.ActionExport, v.query, func(ctx context.Context) (struct{}, error) {
			return struct{}{}, audit.ExportCSV(ctx, out, c.Audit, q, c.Zone)
		})
	}
	out.setDeadline(time.Now().Add(exportStall)) // for what is still in the server's buffer
	switch {
	case err != nil && out.begun:
		panic(http.ErrAbortHandler) // or a part would pass for the whole
	case err != nil:
		c.render(v, nil, err)
	}
}

// withoutDeadline returns a context that ends only if ctx is cancelled, as when the client has gone.
func withoutDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	free, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		if errors.Is(ctx.Err(), context.Canceled) {
			cancel()
		}
	})
	return free, func() { stop(); cancel() }
}

// A download sets its headers at the first write, so that an earlier error can be a page.
type download struct {
	w     http.ResponseWriter
	name  string
	begun bool
}

func (d *download) Write(p []byte) (int, error) {
	if !d.begun {
		d.begun = true
		d.w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		d.w.Header().Set("Content-Disposition", `attachment; filename="`+d.name+`"`)
	}
	d.setDeadline(time.Now().Add(exportStall))
	defer d.setDeadline(time.Time{})
	return d.w.Write(p)
}

func (d *download) setDeadline(t time.Time) {
	_ = http.NewResponseController(d.w).SetWriteDeadline(t) // a writer that cannot keeps the server's
}
