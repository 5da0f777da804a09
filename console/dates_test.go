package console

import (
	"net/url"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/weft/weft/audit"
)

func TestTimesAreReadAsPeopleTypeThem(t *testing.T) {
	zone := time.FixedZone("", 8*3600)
	for want, texts := range map[string][]string{
		"01-03 00:00:00": {"2027-01-02", "2027-1-2", "2027/1/2", "2027.1.2", "2027年1月2日", "2027 年 1 月 2 号", "２０２７／１／２", "20270102", "2027-1-2 24:00"},
		"01-02 14:05:00": {
			"2027-1-2 14:05", "2027-01-02t14:05", "2027/1/2  14：05", "2027年1月2日14:05", "2027年1月2日 14时05分", "2027年1月2日下午2点5分", "2027/1/2 2:05 pm",
			"2027-01-02T06:05:00Z", "2027-01-02T14:05:00 08:00", "2027-01-02T00:35:00-05:30", "2027-01-02 14:05:00 UTC+08:00",
		},
		"01-02 14:05:06.007": {"2027-01-02 14:05:06.007 +08:00"},
		"01-02 00:00:00":     {"2027-1-2 0:00", "2027-1-2 12 AM", "2027年1月2日0点"},
		"": {
			"1/2/2027", "27-1-2", "2027-2-30", "2027-13-1", "2027-1", "2027-1-2 25:00", "2027-1-2 1:60", "2027-1-234", "yesterday",
			"2027-1-2 14:055", "2027-1-2 14:05 AM", "2027年1月2日上午12点", "2027-1-2 14:05 18:00", "2027-1-2 14:05+08:60",
		},
	} {
		for _, text := range texts {
			got, err := parseTime(url.Values{"to": {text}}, "to", zone, 1)
			if (err != nil) != (want == "") || err == nil && got.In(zone).Format("2006-01-02 15:04:05.999") != "2027-"+want {
				t.Errorf("%q: got %v and %v, want %q", text, got, err, want)
			}
		}
	}
}

func TestADayBeginsWhenItsMidnightIsSkipped(t *testing.T) {
	zone, err := time.LoadLocation("America/Santiago")
	if err != nil {
		t.Fatal(err)
	}
	got, err := parseTime(url.Values{"to": {"2022-09-10"}}, "to", zone, 1)
	if err != nil || got.Format(time.RFC3339) != "2022-09-11T01:00:00-03:00" {
		t.Errorf("got %v and %v", got, err)
	}
}

func TestASubjectSaysWhatARecordActedOn(t *testing.T) {
	added := audit.Record{Args: `{"user":{"name":"ann","nick":"小王","phone":"","roles":[1,2],"boss":null}}`, Result: `{"id":1234567890123456789}`}
	for _, c := range []struct {
		record     audit.Record
		text, want string
	}{
		{added, "", "name=ann nick=小王 roles=1 roles=2"},
		{added, "王", "nick=小王 name=ann roles=1 roles=2"},
		{added, "456", "id=1234567890123456789 name=ann nick=小王 roles=1 roles=2"},
		{audit.Record{HTTPMethod: "DELETE", Path: "/users/7"}, "", "DELETE /users/7"},
		{audit.Record{Args: `{"a":1,"b`}, "", "a=1"},
	} {
		if got := subjectOf(&c.record, audit.Query{Text: c.text}); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
