package cron_test

import (
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/schedule/cron"
)

func parse(t testing.TB, spec string, zone *time.Location) *cron.Schedule {
	t.Helper()
	s, err := cron.Parse(spec, zone)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSpellingsOfOneSchedule(t *testing.T) {
	for spec, plain := range map[string]string{
		"30 9 * * 1-5":             "0 30 9 * * MON-FRI",
		"*/5 * 13 * ?":             "0 */5 * 13 * *",
		"0 0 * * 1-5/2":            "0 0 0 * * MON,WED,FRI",
		"0 0 * * */1":              "@daily",
		"\uFEFF 0  0\t9 * * ?\n":   "0 0 9 * * *",
		"0\u30000\u00A0９，18 ＊ * ？": "0 0 9,18 * * *",
		"0 0 0 lw,l-2,3w jan ?":    "0 0 0 LW,L-2,3W 1 *",
		"0 0 0 ? * fril":           "0 0 0 * * 5L",
		"0 0 0 * * SUN-SUN":        "@Weekly",
		"0 0 0 * * 0-7":            "@midnight",
		"0 0 0 * * MON#6,TUE":      "0 0 0 * * 2",
		"5/9999999999 * * * * *":   "5 * * * * *",
	} {
		if *parse(t, spec, time.UTC) != *parse(t, plain, time.UTC) {
			t.Errorf("%q differs from %q", spec, plain)
		}
	}
}

func TestErrorsNameTheCauseAndTheMend(t *testing.T) {
	for spec, wants := range map[string][]string{
		"":                        {"needs 6 fields and has 0"},
		"60 * * * * *":            {"second field", "0 to 59"},
		"0 5, * * * *":            {"minute field", "missing"},
		"0 0 22-2 * * *":          {"hour field", "22-23,0-2"},
		"0 0 0 L-0 * *":           {"day of month field", "from 1"},
		"0 0 0 * 一月 *":            {"month field", "JAN to DEC"},
		"0 0 0 * * L":             {"weekday field", "FRIL"},
		"0 0 0 * * FRI-MON":       {"weekday field", "FRI-7,0-MON"},
		"0 */0 * * * *":           {"minute field", "cannot follow /"},
		"0 30 * * *":              {"hour field", "five fields start with the minute"},
		"0 0 12 * * ? 2027":       {"year field", `remove "2027"`, "Sunday as 1"},
		"TZ=UTC 0 9 * * *":        {"time zone", "remove it"},
		"@every 5m":               {"macro", "@hourly"},
		"0 0 0 30 2 *":            {"never fires"},
		"0 0 0 L-30 2,4 *":        {"never fires"},
		"0 0 0 31W 4 *":           {"never fires"},
		"0 0 0 * * MON#6":         {"never fires"},
		"0 9 13 * FRI":            {"Unix", "Spring", `"0 0 9 13 * FRI"`, `"0 0 9 13 * *" and "0 0 9 * * FRI"`},
		"0 9 30 2 MON":            {"Unix reads as either"},
		"0 9 * * */2":             {`"0 0 9 * * 0/2" for Unix`, `"0 0 9 * * */2" for Spring`},
		"0 9 * * sun/2":           {`"0 0 9 * * 0/2" for Unix`},
		strings.Repeat("1,", 513): {"1026 bytes", "1024"},
	} {
		_, err := cron.Parse(spec, time.UTC)
		for _, want := range append(wants, "; ") {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, want an error with %q", spec, err, want)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, v := range springVectors(f)[:100] {
		f.Add(v.spec, uint32(parseTime(f, v.from).Unix()))
	}
	f.Add("30 2 * * */2", uint32(0))
	zone := loadZone(f, "Australia/Lord_Howe")
	f.Fuzz(func(t *testing.T, spec string, from uint32) {
		s, err := cron.Parse(spec, zone)
		if err != nil {
			if !strings.Contains(err.Error(), "; ") {
				t.Fatalf("no mend in %q", err)
			}
			return
		}
		after := time.Unix(int64(from), 0)
		next := s.Next(after)
		if !next.After(after) {
			t.Fatalf("after %v comes %v", after, next)
		}
		for _, between := range []time.Time{after.Add(next.Sub(after) / 2), next.Add(-time.Nanosecond)} {
			if got := s.Next(between); !got.Equal(next) {
				t.Fatalf("after %v comes %v, but after %v comes %v", after, next, between, got)
			}
		}
	})
}
