package main

import (
	"context"
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// watchStatements has the database note when it ran each sweep, each notice's insert and each rename,
// and makes some of them take a while. A sweep that is cancelled is noted too.
const watchStatements = `
CREATE TABLE drill_section (title text, node int, began timestamptz, ended timestamptz);
CREATE TABLE drill_slow (node int, until timestamptz);
CREATE FUNCTION drill_node() RETURNS int LANGUAGE sql AS $$ SELECT current_setting('application_name')::int $$;

CREATE FUNCTION drill_sweep() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE began timestamptz := clock_timestamp();
BEGIN
	IF current_query() LIKE '%expires%' THEN
		BEGIN
			PERFORM pg_sleep_until(greatest(began + '30ms', max(until))) FROM drill_slow WHERE node = drill_node();
		EXCEPTION WHEN query_canceled THEN
		END;
		INSERT INTO drill_section VALUES ('', drill_node(), began, clock_timestamp());
	END IF;
	RETURN NULL;
END $$;
CREATE TRIGGER drill_sweep BEFORE DELETE ON secret EXECUTE FUNCTION drill_sweep();

CREATE FUNCTION drill_notice() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	PERFORM pg_sleep(1.4) WHERE NEW.title LIKE 'slow-%';
	INSERT INTO drill_section VALUES (NEW.title, drill_node(), statement_timestamp(), clock_timestamp());
	RETURN NULL;
END $$;
CREATE TRIGGER drill_notice AFTER INSERT ON notice FOR EACH ROW EXECUTE FUNCTION drill_notice();

CREATE FUNCTION drill_rename() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	INSERT INTO drill_section VALUES (NEW.user_id || ':' || NEW.nick_name, drill_node(), statement_timestamp(), clock_timestamp());
	RETURN NULL;
END $$;
CREATE TRIGGER drill_rename AFTER UPDATE OF nick_name ON sys_user FOR EACH ROW EXECUTE FUNCTION drill_rename()`

// watchAudit delays each batch, so that a fault finds records on their way, and notes when it was written.
const watchAudit = `
ALTER TABLE weft_audit ADD drill_landed timestamptz DEFAULT clock_timestamp();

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
	_, err := db.ExecContext(ctx, watchStatements+";"+watchAudit)
	return err
}

// readDatabase adds to the history what the database holds.
func (h *history) readDatabase(ctx context.Context, db *sql.DB) error {
	h.Audit, h.Commits = map[string][]auditRow{}, map[string][]section{}
	var (
		key          string
		success      bool
		node         int
		began, ended time.Time
	)
	if err := each(ctx, db, `SELECT CASE title WHEN 'Welcome user' THEN '`+jobOf+`' ELSE '' END || request_id, status = 0, drill_landed FROM weft_audit`, func() {
		h.Audit[key] = append(h.Audit[key], auditRow{success, began.Sub(h.Origin)})
	}, &key, &success, &began); err != nil {
		return err
	}
	// A welcome of nobody counts as a negative number.
	h.Welcomes = map[string]int{}
	var welcomes int
	if err := each(ctx, db, `SELECT coalesce(u.name, n.name), count(n.name) * CASE WHEN u.name IS NULL THEN -1 ELSE 1 END
		FROM (SELECT user_name AS name FROM sys_user WHERE user_name LIKE 'hired%') u
		FULL JOIN (SELECT substring(content FROM 'hired[0-9]+') AS name FROM notice WHERE title = 'Welcome') n ON u.name = n.name
		GROUP BY u.name, n.name`, func() { h.Welcomes[key] = welcomes }, &key, &welcomes); err != nil {
		return err
	}
	err := each(ctx, db, `SELECT title, node, began, ended FROM drill_section`, func() {
		h.Commits[key] = append(h.Commits[key], section{span{began.Sub(h.Origin), ended.Sub(h.Origin)}, node})
	}, &key, &node, &began, &ended)
	h.Sweeps = h.Commits[""]
	delete(h.Commits, "")
	return err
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

// riverUpkeep counts the goroutines of River's maintenance and timers, which move between nodes with its leader.
func riverUpkeep(profile string) (total int) {
	_, stacks, _ := strings.Cut(profile, "\n")
	for stack := range strings.SplitSeq(stacks, "\n\n") {
		if strings.Contains(stack, "river/internal/maintenance.") || strings.Contains(stack, "river/rivershared/util/") {
			count, _, _ := strings.Cut(stack, " ")
			n, _ := strconv.Atoi(count)
			total += n
		}
	}
	return total
}

// levels reads each node's profiles, while no client is at work.
func (cs *clients) levels() (levels []level, err error) {
	cs.http.CloseIdleConnections()
	time.Sleep(100 * time.Millisecond) // for the nodes to notice
	for node := range cs.nodes {
		var l level
		var stacks []byte
		if l.Goroutines, stacks, err = cs.figure(node, "goroutine", `total (\d+)`); err != nil {
			return nil, err
		}
		l.Goroutines -= riverUpkeep(string(stacks))
		if l.HeapBytes, _, err = cs.figure(node, "heap", `# HeapAlloc = (\d+)`); err != nil {
			return nil, err
		}
		levels = append(levels, l)
	}
	return levels, nil
}

// figure reads a number from a profile, and leaves that beside the node's log.
func (cs *clients) figure(node int, name, pattern string) (n int, profile []byte, err error) {
	path := "/debug/" + name + "?debug=1&gc=1"
	c, profile := cs.send(cs.http, call{Kind: read, Key: path, Node: node, As: operator}, http.MethodGet, path, "")
	match := regexp.MustCompile(pattern).FindSubmatch(profile)
	if match == nil {
		return 0, nil, fmt.Errorf("no profile came from %v", c)
	}
	if err := os.WriteFile(cs.nodes[node].log+"."+name, profile, 0o600); err != nil {
		return 0, nil, err
	}
	n, err = strconv.Atoi(string(match[1]))
	return n, profile, err
}
