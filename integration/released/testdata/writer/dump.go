package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/weft/weft/integration/servers"
)

// dumpRedis gives a line for each key: its name, its milliseconds to live, and its value.
func dumpRedis(redis *servers.Redis) string {
	var text strings.Builder
	for _, key := range slices.Sorted(strings.SplitSeq(must(redis.Do("KEYS", "*")), "\n")) {
		if must(redis.Do("TYPE", key)) != "string" { // the cache's stream of evictions
			continue
		}
		fmt.Fprintf(&text, "%q %s %q\n", key, must(redis.Do("PTTL", key)), must(redis.Do("GET", key)))
	}
	return text.String()
}

// noise matches comments, empty lines, and what sets up the tool's own session.
var noise = regexp.MustCompile(`(?m)^(--.*|/\*.*|\\.*|SET .*|SELECT pg_catalog.*|PRAGMA .*|BEGIN TRANSACTION;|COMMIT;|)\n`)

// dumpSQL uses the database's own tool.
func dumpSQL(db *servers.Database) string {
	var cmd *exec.Cmd
	switch db.Kind {
	case servers.Postgres:
		cmd = exec.Command("pg_dump", "--inserts", "--no-owner", "--no-privileges", db.DSN)
	case servers.MySQL:
		c := must(mysql.ParseDSN(db.DSN))
		host, port, _ := net.SplitHostPort(c.Addr)
		cmd = exec.Command("mariadb-dump", "--no-defaults", "--compact", "--hex-blob", "--skip-extended-insert", "--skip-tz-utc",
			"--default-character-set=utf8mb4", "-h", host, "-P", port, "-u", c.User, "--password="+c.Passwd, db.Name)
	case servers.SQLite:
		file, _, _ := strings.Cut(strings.TrimPrefix(db.DSN, "file:"), "?")
		cmd = exec.Command("sqlite3", file, ".dump")
	}
	cmd.Env, cmd.Stderr = append(os.Environ(), "PGTZ=UTC"), os.Stderr
	return noise.ReplaceAllString(string(must(cmd.Output())), "")
}
