package sqlstore

import (
	"context"
	"encoding/hex"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/audit"
	"github.com/weft/weft/internal/sqlerr"
)

// An Audit is one App's records in the table weft_audit. It is an [audit.Sink] and
// an [audit.Reader].
type Audit struct {
	*schema
	app string
}

var appName = regexp.MustCompile(`^[\pL\pN_.-]{1,128}$`)

// NewAudit returns the trail of the App with the given name. Apps that share the
// table do not see each other's records.
func NewAudit(c Config, app string) (*Audit, error) {
	d, err := c.database(defaultTimeout)
	if err != nil {
		return nil, err
	}
	if !appName.MatchString(app) {
		return nil, fmt.Errorf("sqlstore: %.200q is not an App's name; use up to 128 letters, digits, '-', '_' and '.'", app)
	}
	return &Audit{&schema{component: auditTables, database: d}, app}, nil
}

// Write implements [audit.Sink]. Each record is stored exactly once, by its id.
func (a *Audit) Write(ctx context.Context, batch []audit.Record) error {
	return a.use(ctx, func() error {
		for part := range a.dialect.parts(batch) {
			if err := pick(a.dialect, a.insertArrays, a.insertRows, a.insertRows)(ctx, part); err != nil {
				return markRefusal(err)
			}
		}
		return nil
	})
}

func insertInto() string {
	names := []string{"app", plainColumns}
	for _, c := range textColumns {
		names = append(names, c.name)
	}
	return "INSERT INTO weft_audit (" + strings.Join(names, ", ") + ")"
}

func (a *Audit) insertRows(ctx context.Context, part []audit.Record) error {
	d := a.dialect
	row := slices.Concat([]string{d.textMark()}, slices.Repeat([]string{"?"}, 8), slices.Repeat([]string{d.textMark()}, len(textColumns)))
	args := make([]any, 0, len(part)*len(row))
	for i := range part {
		r := &part[i]
		args = append(args, d.textValue(a.app), d.idValue(r.ID), d.timeValue(r.Time), int64(r.Duration),
			int64(r.Kind), int64(r.Action), int64(r.Operator), int64(r.Status), addrText(r.Addr))
		for _, c := range textColumns {
			args = append(args, d.textValue(storable(*c.of(r), c.maxBytes)))
		}
	}
	_, err := a.db.Exec(ctx, a.db.Pool, insertInto()+valuesOf(len(part), row)+d.orSkip("app", "id"), args...)
	return err
}

// insertArrays sends each column as one array, in a form that every driver passes
// on. The statement then has few parameters for any number of records.
func (a *Audit) insertArrays(ctx context.Context, part []audit.Record) error {
	s := arrays{records: part, list: " SELECT ?::text", args: []any{a.app}, texts: make([]byte, 0, usualBytes*len(part))}
	s.add("uuid", "", func(b []byte, r *audit.Record) []byte { return hex.AppendEncode(b, r.ID[:]) })
	// The product is a float, which is exact to the microsecond until the year 2255.
	s.add("bigint", " * interval '1 microsecond' + timestamptz 'epoch'",
		func(b []byte, r *audit.Record) []byte { return strconv.AppendInt(b, r.Time.UnixMicro(), 10) })
	addField(&s, "bigint", func(r *audit.Record) time.Duration { return r.Duration }, decimal)
	addField(&s, "smallint", func(r *audit.Record) audit.Kind { return r.Kind }, decimal)
	addField(&s, "smallint", func(r *audit.Record) audit.Action { return r.Action }, decimal)
	addField(&s, "smallint", func(r *audit.Record) audit.Operator { return r.Operator }, decimal)
	addField(&s, "smallint", func(r *audit.Record) audit.Status { return r.Status }, decimal)
	addField(&s, "text", func(r *audit.Record) netip.Addr { return r.Addr }, addrText)
	for _, c := range textColumns {
		addField(&s, "text", func(r *audit.Record) string { return *c.of(r) }, func(text string) string { return storable(text, c.maxBytes) })
	}
	statement, args := s.statement()
	statement = insertInto() + statement
	// ON CONFLICT searches the primary key twice for each row. Records seldom come
	// again, so it is kept for when they do.
	_, err := a.db.Exec(ctx, a.db.Pool, statement, args...)
	if sqlerr.Of(err).Refused() {
		_, err = a.db.Exec(ctx, a.db.Pool, statement+postgres.orSkip("app", "id"), args...)
	}
	return err
}
