package released

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/store/redisstore"
	"github.com/weft/weft/store/sqlstore"
)

// patience only ends a test that has failed.
const patience = time.Minute

var shared servertest.Shared

func TestMain(m *testing.M) {
	defer shared.Close()
	m.Run()
}

// Locks, marks and RuoYi's receipts expire. So their times are moved by shift when they are
// loaded, as if the writer had ended at stopped, whatever today's date is.
var (
	stopped = time.Now().Add(-time.Minute)
	shift   = stopped.Sub(must(time.Parse(time.RFC3339, strings.TrimSpace(fixture("written.txt"))))).Truncate(time.Second)

	expiring = regexp.MustCompile(`^INSERT INTO \S*(shedlock|weft_mark|weft_ruoyi_receipt)\b`)
	dateTime = regexp.MustCompile(`\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d`)
	unixTime = regexp.MustCompile(`\b\d{10}(\d{6})?\b`) // in seconds or microseconds
)

func shifted(text string) string {
	text = dateTime.ReplaceAllStringFunc(text, func(s string) string {
		layout := time.DateOnly + s[10:11] + time.TimeOnly
		return must(time.Parse(layout, s)).Add(shift).Format(layout)
	})
	return unixTime.ReplaceAllStringFunc(text, func(s string) string {
		return fmt.Sprint(must(strconv.ParseInt(s[:10], 10, 64))+int64(shift/time.Second)) + s[10:]
	})
}

// fixture reads a file of testdata, which git may have given other line ends.
func fixture(name string) string {
	return strings.ReplaceAll(string(must(os.ReadFile("testdata/"+name))), "\r\n", "\n")
}

// restoreSQL returns a database that has what the writer left in one of its kind.
func restoreSQL(t *testing.T, kind servers.Kind) *servers.Database {
	t.Helper()
	db := servertest.Database(t, shared.Server(t, kind))
	for statement := range strings.SplitSeq(strings.TrimSpace(fixture(string(kind)+".sql")), ";\n") {
		if expiring.MatchString(statement) {
			statement = shifted(statement)
		}
		_, err := db.Exec(statement)
		is(t, err, nil)
	}
	return db
}

// restoreRedis returns a store that has what the writer left in Redis.
func restoreRedis(t *testing.T) weft.Option {
	t.Helper()
	redis := servertest.Redis(t)
	for line := range strings.Lines(fixture("redis.txt")) {
		var key, ttl, value string
		must(fmt.Sscanf(line, "%q %s %q", &key, &ttl, &value))
		command := []string{"SET", key, shifted(value)}
		if ttl != "-1" {
			command = append(command, "PX", ttl)
		}
		must(redis.Do(command...))
	}
	return redisstore.Use(redis.URL(), redisstore.Timeout(patience))
}

func eachDatabase(t *testing.T, test func(*testing.T, *servers.Database)) {
	t.Parallel()
	shared.Each(t, func(t *testing.T, s servers.Server) { test(t, restoreSQL(t, s.Kind())) })
}

func configOf(db *servers.Database) sqlstore.Config {
	return sqlstore.Config{DB: db.DB, Dialect: db.Kind.Dialect(), Timeout: patience}
}

// records reads a group of audit records, as the first version gave them to its sink.
func records(name string) (all []audit.Record) {
	in := json.NewDecoder(strings.NewReader(fixture(name + ".jsonl")))
	in.DisallowUnknownFields()
	for in.More() {
		var r audit.Record
		if err := in.Decode(&r); err != nil {
			panic(err)
		}
		all = append(all, r)
	}
	return all
}

func start(t *testing.T, app *weft.App) {
	t.Helper()
	t.Cleanup(func() { is(t, app.Stop(context.Background()), nil) })
	is(t, app.Start(t.Context()), nil)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > patience {
			t.Fatalf("timed out waiting until %s", what)
		}
	}
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
