package sqlstore

import (
	"testing"
	"time"
	_ "time/tzdata"
)

// Where a zone follows a rule, ZoneBounds ends a leap year a day early.
func TestLeasesEndOnTheLastDayOfALeapYear(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	now := time.Date(2040, 12, 31, 12, 0, 0, 0, berlin)
	if got := surelyPast(now); !got.Equal(wall(now)) {
		t.Errorf("at %v, leases count as ended up to %v", now, got)
	}
}
