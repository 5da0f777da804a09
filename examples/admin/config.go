package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"time"
)

type config struct {
	addr, data, redis, db, replica string
	sweep                          time.Duration
}

// readConfig takes each setting from its flag or else, as for -db, from ADMIN_DB.
func readConfig() (c config, err error) {
	setting := func(value *string, name, fallback, usage string) {
		variable := "ADMIN_" + strings.ToUpper(name)
		flag.StringVar(value, name, fallback, usage+" ($"+variable+")")
		if text := os.Getenv(variable); text != "" {
			*value = text // and not the default, which -h would print, password and all
		}
	}
	setting(&c.addr, "addr", "127.0.0.1:8080", "listen on `host:port`; port 0 picks a free one")
	setting(&c.data, "data", "data", "keep the audit journal and SQLite's files in `directory`, which is this node's alone")
	setting(&c.redis, "redis", "", "keep caches, limits, duplicates and locks in the Redis at `URL`, not in -db or in memory")
	setting(&c.db, "db", "", "use the PostgreSQL database at `URL`, not SQLite")
	setting(&c.replica, "replica", "", "list users from the replica of -db at `URL`")
	var sweep string
	setting(&sweep, "sweep", "10s", "delete expired logins once in each `period`")
	flag.Parse()
	c.sweep, err = time.ParseDuration(sweep)
	switch {
	case err != nil || c.sweep <= 0:
		return c, fmt.Errorf("-sweep is %q; give a period such as 10s", sweep)
	case flag.NArg() > 0:
		return c, fmt.Errorf("unexpected argument %q; -h lists the flags", flag.Arg(0))
	case c.replica != "" && c.db == "":
		return c, errors.New("-replica has no primary; give -db too")
	}
	return c, nil
}

// warning is set for a node that is right alone, and would be wrong beside another.
func (c config) warning() string {
	if c.db == "" && c.redis != "" {
		return "-redis without -db is for ONE node: another on this Redis would serve cached rows of a database that is not its own; add -db"
	}
	return ""
}
