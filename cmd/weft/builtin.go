package main

import (
	"errors"
	"time"

	"github.com/weft/weft/schedule/cron"

	// Generated code and its users import these packages. Importing them here as
	// well lets the tool line of a go.mod keep their dependencies in go.sum and
	// vendor/ before anything has been generated.
	_ "github.com/weft/weft/async"
	_ "github.com/weft/weft/audit"
	_ "github.com/weft/weft/auth"
	_ "github.com/weft/weft/breaker"
	_ "github.com/weft/weft/bulkhead"
	_ "github.com/weft/weft/cache"
	_ "github.com/weft/weft/datasource"
	_ "github.com/weft/weft/dedupe"
	_ "github.com/weft/weft/fallback"
	_ "github.com/weft/weft/job"
	_ "github.com/weft/weft/limit"
	_ "github.com/weft/weft/lock"
	_ "github.com/weft/weft/retry"
	_ "github.com/weft/weft/schedule"
	_ "github.com/weft/weft/scope"
	_ "github.com/weft/weft/store/memstore"
	_ "github.com/weft/weft/timeout"
	_ "github.com/weft/weft/tx"
	_ "github.com/weft/weft/validate"
	_ "github.com/weft/weft/wefttest"
)

const weftPath = "github.com/weft/weft"

// builtins returns the aspect packages that a directive can name without an import.
func builtins() (paths []string) {
	for _, name := range []string{"async", "audit", "auth", "breaker", "bulkhead", "cache", "datasource", "dedupe", "fallback", "job", "limit", "lock", "retry", "schedule", "scope", "timeout", "tx", "validate"} {
		paths = append(paths, weftPath+"/"+name)
	}
	return paths
}

// validators check the literal arguments of built-in directives, by their types.
func validators() map[string]func(literal string) error {
	return map[string]func(string) error{
		weftPath + "/schedule.Spec": func(spec string) error {
			_, err := cron.Parse(spec, time.UTC) // no zone makes a valid expression invalid
			if errors.Is(err, cron.ErrDisabled) {
				return nil
			}
			return err
		},
		weftPath + "/schedule.Zone": func(name string) error {
			_, err := cron.LoadZone(name)
			return err
		},
	}
}
