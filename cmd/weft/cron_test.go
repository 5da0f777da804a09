package main

import (
	"strings"
	"testing"
	"time"
)

func TestCronPrintsFireTimesInTheZone(t *testing.T) {
	m := module{t, t.TempDir()}
	got := m.weft(exitOK, "cron", "-zone", "America/New_York", "-from", "2027-03-13T00:00:00Z", "0 30 2 * * *", "-n", "3")
	if want := "2027-03-13T02:30:00-05:00 Sat\n2027-03-14T03:30:00-04:00 Sun\n2027-03-15T02:30:00-04:00 Mon\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestCronListsFiveTimesFromNowByDefault(t *testing.T) {
	m := module{t, t.TempDir()}
	began := time.Now()
	out := m.weft(exitOK, "cron", "* * * * * *")
	first, err := time.Parse(time.RFC3339, strings.Fields(out)[0])
	m.must(err)
	if strings.Count(out, "\n") != 5 || !first.After(began) || first.After(time.Now().Add(time.Second)) {
		t.Errorf("at %v, got\n%s", began, out)
	}
}

func TestCronSaysWhatIsWrong(t *testing.T) {
	m := module{t, t.TempDir()}
	for want, args := range map[string][]string{
		`hour field "24"`:     {"0 0 24 * * *"},
		"it never fires, as":  {"0 0 0 30 2 *"},
		"disables":            {"-"},
		"Unix":                {"0 0 13 * FRI"},
		"one expression":      {},
		"put it in quotes":    {"0", "9", "*", "*", "*"},
		`time zone "CST"`:     {"-zone", "CST", "@daily"},
		"not an RFC 3339":     {"-from", "2027-01-01", "@daily"},
		"-n is 0":             {"-n", "0", "@daily"},
		"before the year 100": {"-zone", "UTC", "-from", "9999-06-01T00:00:00Z", "@yearly"},
	} {
		m.contains(m.weft(exitFailed, append([]string{"cron"}, args...)...), want)
	}
}

const jobsSource = `package shop

import "context"

type Jobs struct{ weft jobsWeft }

//weft:schedule cron="0 0,30 10 LW * ?" zone=GMT+08
//weft:schedule cron=-
//weft:schedule cron=@daily zone=Asia/Shanghai
func (j *Jobs) doPurge(context.Context) error { return nil }
`

func TestGenRefusesABadScheduleAtItsDirective(t *testing.T) {
	m := newModule(t, map[string]string{"jobs.go": jobsSource})
	m.weft(exitOK, "gen")
	for _, c := range []struct{ from, to, line, want string }{
		{"10 LW", "24 LW", "jobs.go:7:", `hour field "24"`},
		{"LW *", "30 FEB", "jobs.go:7:", "never fires"},
		{"(context.Context)", "(_ context.Context, days int)", "jobs.go:7:", "schedule is for methods that take only a context, but doPurge also takes days; move"},
		{"Asia/Shanghai", "CST", "jobs.go:9:", `time zone "CST" is unknown; write`},
	} {
		m.write("jobs.go", strings.Replace(jobsSource, c.from, c.to, 1))
		m.untouched(func() { m.contains(m.weft(exitFailed, "gen"), c.line, c.want) })
	}
}
