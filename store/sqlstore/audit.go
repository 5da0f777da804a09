package sqlstore

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/audit"
)

// An Audit is one App's records in the table weft_audit. It is an [audit.Sink] and
// an [audit.Reader].
type Audit struct {
	tables *schema
	database
	app string
}

var appName = regexp.MustCompile(`^[\pL\pN_.-]{1,128}$`)

// Audit returns the trail of the App with the given name. Apps that share the
// table do not see each other's records.
func (s *Store) Audit(app string) (*Audit, error) {
	if !appName.MatchString(app) {
		return nil, fmt.Errorf("sqlstore: %.200q is not an App's name; use up to 128 letters, digits, '-', '_' and '.'", app)
	}
	return &Audit{&schema{component: auditTables, database: s.database}, s.database, app}, nil
}

// SetUp creates or upgrades the tables now, rather than at their first use.
func (a *Audit) SetUp(ctx context.Context) error { return a.tables.check(ctx) }

// Schema returns the statements that set up the tables, for those who migrate by
// hand. They are safe to repeat, and to run on an older version.
func (a *Audit) Schema() string { return auditTables.script(a.dialect) }

// Write implements [audit.Sink]. Each record lands exactly once, by its id.
func (a *Audit) Write(ctx context.Context, batch []audit.Record) error {
	return a.tables.use(ctx, func() error {
		for part := range a.dialect.parts(batch) {
			if err := pick(a.dialect, a.insertArrays, a.insertRows, a.insertRows)(ctx, part); err != nil {
				return a.dialect.verdict(err)
			}
		}
		return nil
	})
}

func insertInto() string {
	names := "app, " + plainColumns
	for _, c := range textColumns {
		names += ", " + c.name
	}
	return "INSERT INTO weft_audit (" + names + ")"
}

func (a *Audit) insertRows(ctx context.Context, part []audit.Record) error {
	d := a.dialect
	row := slices.Concat([]string{d.textMark()}, slices.Repeat([]string{"?"}, 8), slices.Repeat([]string{d.textMark()}, len(textColumns)))
	args := make([]any, 0, len(part)*len(row))
	for i := range part {
		r := &part[i]
		args = append(args, d.textValue(a.app), d.idValue(r.ID), d.timeValue(r.Time), int64(r.Duration),
			int64(r.Kind), int64(r.Action), int64(r.Operator), int64(r.Status), addrText(r))
		for _, c := range textColumns {
			args = append(args, d.textValue(storable(*c.of(r), c.maxBytes)))
		}
	}
	_, err := a.exec(ctx, a.db, insertInto()+valuesOf(len(part), row)+d.orSkip("app", "id"), args...)
	return err
}

// insertArrays sends each column as one array, in the text form that every driver
// passes on. The statement is then the same for any number of records.
func (a *Audit) insertArrays(ctx context.Context, part []audit.Record) error {
	statement, args := insertInto()+" SELECT ?::text", []any{a.app}
	var array []byte
	column := func(sqlType string, element func([]byte, *audit.Record) []byte) {
		array = append(array[:0], '{')
		for i := range part {
			array = append(element(array, &part[i]), ',')
		}
		array[len(array)-1] = '}'
		statement, args = statement+", unnest(?::"+sqlType+"[])", append(args, string(array))
	}
	number := func(sqlType string, of func(*audit.Record) int64) {
		column(sqlType, func(b []byte, r *audit.Record) []byte { return strconv.AppendInt(b, of(r), 10) })
	}
	column("uuid", func(b []byte, r *audit.Record) []byte { return append(b, r.ID.String()...) })
	column("timestamptz", func(b []byte, r *audit.Record) []byte { return appendQuoted(b, Postgres.timeValue(r.Time)) })
	number("bigint", func(r *audit.Record) int64 { return int64(r.Duration) })
	number("smallint", func(r *audit.Record) int64 { return int64(r.Kind) })
	number("smallint", func(r *audit.Record) int64 { return int64(r.Action) })
	number("smallint", func(r *audit.Record) int64 { return int64(r.Operator) })
	number("smallint", func(r *audit.Record) int64 { return int64(r.Status) })
	column("text", func(b []byte, r *audit.Record) []byte { return appendQuoted(b, addrText(r)) })
	for _, c := range textColumns {
		column("text", func(b []byte, r *audit.Record) []byte { return appendQuoted(b, storable(*c.of(r), c.maxBytes)) })
	}
	// ON CONFLICT searches the primary key twice for each row. Records seldom come
	// again, so it is kept for when they do.
	_, err := a.exec(ctx, a.db, statement, args...)
	if Postgres.refused(err) {
		_, err = a.exec(ctx, a.db, statement+Postgres.orSkip("app", "id"), args...)
	}
	return err
}

// appendQuoted appends text as an element of an array.
func appendQuoted(b []byte, text string) []byte {
	b = append(b, '"')
	for {
		i := strings.IndexAny(text, `"\`)
		if i < 0 {
			return append(append(b, text...), '"')
		}
		b, text = append(append(b, text[:i]...), '\\', text[i]), text[i+1:]
	}
}
