package cron_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestFireTimes(t *testing.T) {
	const newYork, lordHowe = "America/New_York", "Australia/Lord_Howe"
	// Each fire time follows from the time before it.
	for _, c := range []struct{ name, spec, zone, times string }{
		{"daily in a skipped hour", "0 30 2 * * *", newYork, "2027-03-13T02:30:00-05:00 2027-03-14T03:30:00-04:00 2027-03-15T02:30:00-04:00"},
		{"daily in a repeated hour", "0 30 1 * * *", newYork, "2027-11-06T01:30:00-04:00 2027-11-07T01:30:00-04:00 2027-11-08T01:30:00-05:00"},
		{"asked in the second pass", "0 30 1 * * *", newYork, "2027-11-07T01:10:00-05:00 2027-11-08T01:30:00-05:00"},
		{"hourly over a skipped hour", "@hourly", newYork, "2027-03-14T01:00:00-05:00 2027-03-14T03:00:00-04:00 2027-03-14T04:00:00-04:00"},
		{"hourly over a repeated hour", "@hourly", newYork, "2027-11-07T01:00:00-04:00 2027-11-07T01:00:00-05:00 2027-11-07T02:00:00-05:00"},
		{"skipped half hour", "0 15,40 2 * * *", lordHowe, "2027-10-03T00:00:00+10:30 2027-10-03T02:40:00+11:00 2027-10-03T02:45:00+11:00"},
		{"repeated half hour", "0 45 1 * * *", lordHowe, "2027-04-04T00:00:00+11:00 2027-04-04T01:45:00+11:00 2027-04-05T01:45:00+10:30"},
		{"skipped midnight", "@daily", "America/Sao_Paulo", "2018-11-03T00:00:00-03:00 2018-11-04T01:00:00-02:00 2018-11-05T00:00:00-02:00"},
		{"always in the gap", "0 30 2 * 3 SUN#2", newYork, "2027-01-01T00:00:00Z 2027-03-14T03:30:00-04:00 2028-03-12T03:30:00-04:00"},
		{"end of a leap year", "0 0 12 * * *", newYork, "2040-12-30T12:00:00-05:00 2040-12-31T12:00:00-05:00 2041-01-01T12:00:00-05:00"},
		{"forty years apart", "0 0 0 29 2 SUN", newYork, "2088-02-29T00:00:00-05:00 2128-02-29T00:00:00-05:00"},
		{"a month that ends on Sunday", "0 0 0 31W * *", "UTC", "2027-01-01T00:00:00Z 2027-01-29T00:00:00Z 2027-03-31T00:00:00Z 2027-05-31T00:00:00Z"},
		{"a month that starts on Saturday", "0 0 0 1W * *", "UTC", "2027-05-02T12:00:00Z 2027-05-03T00:00:00Z"},
		{"thirty days before the last", "0 0 0 L-30 * *", "UTC", "2027-01-01T00:00:00Z 2027-03-01T00:00:00Z 2027-05-01T00:00:00Z"},
		{"within a second", "* * * * * *", "UTC", "2027-01-01T00:00:00.999999999Z 2027-01-01T00:00:01Z"},
		{"none left", "@yearly", newYork, "9999-06-01T00:00:00Z 0001-01-01T00:00:00Z"},
	} {
		s, times := parse(t, c.spec, loadZone(t, c.zone)), strings.Fields(c.times)
		for i, want := range times[1:] {
			if got := s.Next(parseTime(t, times[i])).Format(time.RFC3339); got != want {
				t.Errorf("%s: after %s comes %s, want %s", c.name, times[i], got, want)
			}
		}
	}
}

func TestNextAgreesWithWatchingTheClock(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct{ zone, change string }{
		{"America/New_York", "2027-03-14T07:00:00Z"},
		{"America/New_York", "2027-11-07T06:00:00Z"},
		{"Europe/Berlin", "2044-10-30T01:00:00Z"},
		{"Europe/Berlin", "2045-01-01T00:00:00Z"}, // only a leap year's end
		{"Australia/Lord_Howe", "2027-04-03T15:00:00Z"},
		{"Australia/Lord_Howe", "2027-10-02T15:30:00Z"},
		{"America/Sao_Paulo", "2018-02-18T02:00:00Z"},
		{"America/Sao_Paulo", "2018-11-04T03:00:00Z"},
		{"America/Nuuk", "2027-03-28T01:00:00Z"},
		{"Antarctica/Troll", "2027-03-28T01:00:00Z"},
		{"Antarctica/Troll", "2027-10-31T01:00:00Z"},
		{"Pacific/Apia", "2011-12-30T10:00:00Z"}, // a whole day is skipped
	} {
		zone, change := loadZone(t, c.zone), parseTime(t, c.change)
		from, to := change.Add(-30*time.Hour), change.Add(50*time.Hour)
		for range 60 {
			minuteList, minutes := randomList(r, 60)
			hourList, hours := randomList(r, 24)
			weekdayList, weekdays := randomList(r, 7)
			spec := fmt.Sprintf("0 %s %s * * %s", minuteList, hourList, weekdayList)
			fires := watchClock(zone, from, to, len(hours) == 24, func(reading time.Time) bool {
				return minutes[reading.Minute()] && hours[reading.Hour()] && weekdays[int(reading.Weekday())]
			})
			s := parse(t, spec, zone)
			for after := from; after.Before(to); {
				for len(fires) > 0 && !fires[0].After(after) {
					fires = fires[1:]
				}
				got := s.Next(after)
				if len(fires) == 0 && got.Before(to) || len(fires) > 0 && !got.Equal(fires[0]) {
					t.Fatalf("%q in %s: after %v comes %v, want %v", spec, zone, after, got, fires[:min(1, len(fires))])
				}
				// Ask at every fire time, and in between.
				after = after.Add(min(got.Sub(after), time.Duration(1+r.Int64N(int64(time.Hour)))))
			}
		}
	}
}

// randomList returns a field with values below limit, and those values.
func randomList(r *rand.Rand, limit int) (string, map[int]bool) {
	share := []float64{0.1, 0.6, 1}[r.IntN(3)]
	var items []string
	values := make(map[int]bool)
	for n, sure := 0, r.IntN(limit); n < limit; n++ {
		if n == sure || r.Float64() < share {
			items, values[n] = append(items, strconv.Itoa(n)), true
		}
	}
	return strings.Join(items, ","), values
}

// watchClock finds the fire times by reading the zone's clock every minute.
func watchClock(zone *time.Location, from, to time.Time, everyHour bool, matches func(reading time.Time) bool) (fires []time.Time) {
	read := func(at time.Time) time.Time {
		_, offset := at.In(zone).Zone()
		return at.UTC().Add(time.Duration(offset) * time.Second)
	}
	unseen := read(from)
	for at := from; at.Before(to); at = at.Add(time.Minute) {
		reading := read(at)
		if everyHour && matches(reading) {
			fires = append(fires, at)
		}
		for due := at; !everyHour && !unseen.After(reading); unseen = unseen.Add(time.Minute) {
			switch {
			case matches(unseen) && unseen.Equal(reading):
				fires = append(fires, at)
			case matches(unseen):
				fires = append(fires, due)
			}
			due = due.Add(time.Minute)
		}
	}
	slices.SortFunc(fires, time.Time.Compare)
	return fires
}

func TestDayRulesAgreeWithLeafingThroughTheCalendar(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 40 {
		n, weekday, week := 1+r.IntN(31), r.IntN(8), 1+r.IntN(5)
		inMonth := func(d time.Time, days int) bool { return d.AddDate(0, 0, days).Month() == d.Month() }
		onWeekday := func(d time.Time) bool { return int(d.Weekday()) == weekday%7 }
		for days, matches := range map[string]func(d time.Time) bool{
			fmt.Sprintf("%d * %d", n, weekday):      func(d time.Time) bool { return d.Day() == n && onWeekday(d) },
			fmt.Sprintf("L-%d * *", min(n, 30)):     func(d time.Time) bool { return inMonth(d, min(n, 30)) && !inMonth(d, min(n, 30)+1) },
			fmt.Sprintf("* * %dL", weekday):         func(d time.Time) bool { return onWeekday(d) && !inMonth(d, 7) },
			fmt.Sprintf("* * %d#%d", weekday, week): func(d time.Time) bool { return onWeekday(d) && inMonth(d, 7-7*week) && !inMonth(d, -7*week) },
			fmt.Sprintf("%dW * *", n): func(d time.Time) bool {
				target := d.AddDate(0, 0, n-d.Day())
				for _, step := range []int{0, -1, 1, -2, 2} {
					if near := target.AddDate(0, 0, step); inMonth(target, step) && near.Weekday()%6 != 0 {
						return near.Equal(d) && target.Day() == n
					}
				}
				return false
			},
		} {
			s, after := parse(t, "0 0 0 "+days, time.UTC), time.Date(2020+r.IntN(90), 1, 1, 0, 0, 0, 0, time.UTC)
			for range 12 {
				want := after.AddDate(0, 0, 1)
				for !matches(want) {
					want = want.AddDate(0, 0, 1)
				}
				if got := s.Next(after); !got.Equal(want) {
					t.Fatalf("%q: after %v comes %v, want %v", days, after, got, want)
				}
				after = want
			}
		}
	}
}
