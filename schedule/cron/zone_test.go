package cron_test

import (
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/schedule/cron"
)

func TestZonesHaveTheirOffsets(t *testing.T) {
	for name, want := range map[string]string{
		"GMT+8": "+08:00", "GMT+08": "+08:00", "GMT+0800": "+08:00", "GMT+08:00": "+08:00", "\tGMT＋8\r\n": "+08:00",
		"GMT+130": "+01:30", "GMT-3:30": "-03:30", "GMT-00:30": "-00:30", "GMT+12": "+12:00",
		"UTC+8": "+08:00", "+08:00": "+08:00", "gmt+8": "+08:00", "UTC -5": "-05:00", "utc": "+00:00", "Z": "+00:00", "america/new_york": "-05:00",
		"GMT": "+00:00", "UTC": "+00:00", "Asia/Kolkata": "+05:30", "Etc/GMT+8": "-08:00",
	} {
		if got := parseTime(t, "2027-01-01T00:00:00Z").In(loadZone(t, name)).Format("-07:00"); got != want {
			t.Errorf("%q is at %s, want %s", name, got, want)
		}
	}
}

func TestNoZoneIsTheLocalOne(t *testing.T) {
	if loadZone(t, " ") != time.Local || parse(t, "@daily", nil).Next(time.Now()).Location() != time.Local {
		t.Error("got another zone")
	}
}

func TestUnknownAndAmbiguousZonesAreRefused(t *testing.T) {
	for _, name := range []string{"8", "CST", "GMT+24", "GMT+08:60", "GMT+", "GMT+8h", "Asia", "Asia/Beijing", "../UTC"} {
		if _, err := cron.LoadZone(name); err == nil || !strings.Contains(err.Error(), "GMT+08:00") {
			t.Errorf("%q: got %v, want an error with a fix", name, err)
		}
	}
}
