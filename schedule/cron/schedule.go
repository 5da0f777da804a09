package cron

import "time"

// Times are counted in seconds here. An instant is a Unix time, and a reading
// is what the zone's clock shows: an instant plus the offset then in force.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour

	// endOfTime starts the year 10000, which RFC 3339 cannot write.
	endOfTime = 253402300800
)

const everyHour set = 1<<24 - 1

// A Schedule is a cron expression in a time zone. It is safe for concurrent use.
type Schedule struct {
	seconds, minutes, hours, months set

	days calendar
	zone *time.Location
}

// Next returns the first fire time that is strictly later than after, in the
// schedule's zone, or the zero time if there is none before the year 10000.
//
// A schedule that names every hour fires whenever the clock shows a matching
// time, so it keeps its pace when the clock is changed. Any other takes a skipped
// or repeated time by the clock as it was before the change, and so fires once:
// a skipped 02:30 at 03:30, and a repeated 01:30 in its first pass.
func (s *Schedule) Next(after time.Time) time.Time {
	if after.Unix() >= endOfTime {
		return time.Time{}
	}
	for now := after.Unix() + 1; now < endOfTime; {
		offset, start, end := s.period(now)
		before := offset
		if s.hours != everyHour && start >= now-day { // no clock has moved by more
			before, _, _ = s.period(start - 1)
		}
		// Readings below start+before have been shown already.
		fire := s.nextReading(max(now+offset, start+before)) - offset
		if before < offset {
			if skipped := s.nextReading(now + before); skipped < start+offset {
				fire = min(fire, skipped-before)
			}
		}
		if fire < end && fire+offset < endOfTime {
			return time.Unix(fire, 0).In(s.zone)
		}
		now = end
	}
	return time.Time{}
}

// period returns the zone's offset at an instant, and a span around the instant
// in which it holds.
func (s *Schedule) period(instant int64) (offset, start, end int64) {
	t := time.Unix(instant, 0).In(s.zone)
	_, seconds := t.Zone()
	from, to := t.ZoneBounds()
	start, end = from.Unix(), to.Unix()
	switch {
	case to.IsZero():
		end = endOfTime
	case end <= instant:
		// Where a zone follows a rule, ZoneBounds ends a leap year a day early.
		end += day
	}
	return int64(seconds), start, end
}

// nextReading returns the first matching reading that is from or later. It
// ends because Parse has seen that some date matches.
func (s *Schedule) nextReading(from int64) int64 {
	t := time.Unix(from, 0).UTC()
	year, month, today := t.Date()
	clock, ok := s.nextClock(t.Clock())
	date := today
	if !ok {
		date++
	}
	for {
		if s.months.has(int(month)) {
			if date = s.days[shapeOf(year, month)].next(date); date != none {
				break
			}
		}
		date, today = 1, 0
		if month++; month > time.December {
			year, month = year+1, time.January
		}
	}
	if date != today {
		clock, _ = s.nextClock(0, 0, 0)
	}
	return time.Date(year, month, date, 0, 0, clock, 0, time.UTC).Unix()
}

// nextClock returns the first matching second of a day from the given time on.
func (s *Schedule) nextClock(h, m, sec int) (clock int, ok bool) {
	if s.seconds.next(sec) == none || !s.minutes.has(m) {
		m, sec = m+1, 0
	}
	if s.minutes.next(m) == none || !s.hours.has(h) {
		h, m, sec = h+1, 0, 0
	}
	h = s.hours.next(h)
	return h*hour + s.minutes.next(m)*minute + s.seconds.next(sec), h != none
}
