package main

import (
	"context"
	"database/sql"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"time"
)

// watchSweeps makes the sweep's statement take a while, and has the database note when it ran.
const watchSweeps = `
CREATE TABLE drill_section (node int, began timestamptz, ended timestamptz);
CREATE FUNCTION drill_note() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE began timestamptz := clock_timestamp();
BEGIN
	IF current_query() LIKE '%expires%' THEN
		PERFORM pg_sleep(0.03);
		INSERT INTO drill_section VALUES (current_setting('application_name')::int, began, clock_timestamp());
	END IF;
	RETURN NULL;
END $$;
CREATE TRIGGER drill_note BEFORE DELETE ON secret EXECUTE FUNCTION drill_note()`

// slowAudit delays each batch, so that a fault finds records on their way.
const slowAudit = `
CREATE FUNCTION drill_delay() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	PERFORM pg_sleep(0.3);
	RETURN NULL;
END $$;
CREATE TRIGGER drill_delay BEFORE INSERT ON weft_audit EXECUTE FUNCTION drill_delay()`

// addTriggers waits for the audit table, which comes with the first record.
func addTriggers(ctx context.Context, db *sql.DB) error {
	for exists := false; !exists; time.Sleep(20 * time.Millisecond) {
		if err := db.QueryRowContext(ctx, `SELECT to_regclass('weft_audit') IS NOT NULL`).Scan(&exists); err != nil {
			return fmt.Errorf("waiting for the audit table: %w", err)
		}
	}
	_, err := db.ExecContext(ctx, watchSweeps+";"+slowAudit)
	return err
}

// readDatabase adds to the history what the database holds.
func (h *history) readDatabase(ctx context.Context, db *sql.DB, origin time.Time) error {
	h.Audit, h.Notices, h.Sections = map[string][]bool{}, map[string]int{}, nil
	var (
		key          string
		success      bool
		number       int
		began, ended time.Time
	)
	if err := each(ctx, db, `SELECT request_id, status = 0 FROM weft_audit`, func() { h.Audit[key] = append(h.Audit[key], success) }, &key, &success); err != nil {
		return err
	}
	if err := each(ctx, db, `SELECT title, count(*) FROM notice GROUP BY title`, func() { h.Notices[key] = number }, &key, &number); err != nil {
		return err
	}
	return each(ctx, db, `SELECT node, began, ended FROM drill_section`, func() {
		h.Sections = append(h.Sections, section{span{began.Sub(origin), ended.Sub(origin)}, number})
	}, &number, &began, &ended)
}

// each scans each row into columns, and then calls use.
func each(ctx context.Context, db *sql.DB, query string, use func(), columns ...any) error {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		use()
	}
	return rows.Err()
}

// levels reads each node's profiles, while no client is at work.
func (cs *clients) levels() (levels []level, err error) {
	cs.http.CloseIdleConnections()
	time.Sleep(100 * time.Millisecond) // for the nodes to notice
	for node := range cs.nodes {
		var l level
		if l.Goroutines, err = cs.figure(node, "/debug/goroutine?debug=1", `total (\d+)`); err != nil {
			return nil, err
		}
		if l.HeapBytes, err = cs.figure(node, "/debug/heap?debug=1&gc=1", `# HeapAlloc = (\d+)`); err != nil {
			return nil, err
		}
		levels = append(levels, l)
	}
	return levels, nil
}

func (cs *clients) figure(node int, path, pattern string) (int, error) {
	c, profile := cs.send(cs.http, call{Kind: read, Key: path, Node: node, As: operator}, http.MethodGet, path, "")
	match := regexp.MustCompile(pattern).FindSubmatch(profile)
	if match == nil {
		return 0, fmt.Errorf("no profile came from %v", c)
	}
	return strconv.Atoi(string(match[1]))
}
