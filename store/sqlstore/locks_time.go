package sqlstore

import (
	"cmp"
	"context"
	"fmt"
	"time"
)

// ShedLock's columns hold what a clock on the wall shows, with no zone. Here such
// a reading is a time.Time in UTC.

// wall returns what a wall clock in t's zone shows, as a time.Time in UTC. ShedLock's columns hold
// such readings, which have no zone.
func wall(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

func wallText(reading time.Time) string { return reading.Format(timeLayout) }

// text is a reading as a value for the table.
func (r lockRows) text(reading time.Time) string {
	if r.instants { // which would otherwise be read in the session's zone
		return wallText(reading) + " " + cmp.Or(r.sessionZone, "UTC")
	}
	return wallText(reading)
}

// surelyPast returns the latest reading that is past, and will not come again
// when the clocks go back.
func surelyPast(now time.Time) time.Time {
	// On the last day of a leap year, ZoneBounds may give an end that has passed.
	if _, change := now.ZoneBounds(); change.After(now) && !wall(change).After(wall(now)) {
		return wall(change).Add(-time.Millisecond)
	}
	return wall(now)
}

// notBefore returns a reading that no clock reaches between now and end, as a
// multiple of grain.
func notBefore(now, end time.Time, grain time.Duration) time.Time {
	reading := wall(end)
	if change, _ := end.ZoneBounds(); change.After(now) {
		if last := wall(change.Add(-time.Nanosecond)); last.After(reading) {
			reading = last
		}
	}
	return reading.Add(grain - 1).Truncate(grain)
}

func (c lockConn) clock(ctx context.Context) (time.Time, error) {
	return c.selectTime(ctx, "SELECT "+pick(c.dialect,
		c.dialect.timeText("clock_timestamp()"),
		c.dialect.timeText("UTC_TIMESTAMP(6)"),
		"strftime('%Y-%m-%d %H:%M:%f', 'now')"))
}

func (c lockConn) selectTime(ctx context.Context, query string, args ...any) (time.Time, error) {
	var text string
	if _, err := c.scan(ctx, query, args, &text); err != nil {
		return time.Time{}, err
	}
	return time.Parse(time.DateTime, text)
}

// lease returns locked_at and lock_until for a hold that ends ttl from now.
func (r lockRows) lease(ctx context.Context, ttl time.Duration) (at, until string, err error) {
	if known, ok := r.leases[ttl]; ok {
		return known[0], known[1], nil
	}
	start := wall(r.now)
	if ttl <= 0 {
		start = surelyPast(r.now)
	}
	start, _, err = r.storableAround(ctx, start.Truncate(r.grain))
	end := start
	if err == nil && ttl > 0 {
		_, end, err = r.storableAround(ctx, notBefore(r.now, r.now.Add(ttl), r.grain))
	}
	if at, until = r.text(start), r.text(end); err == nil {
		r.leases[ttl] = [2]string{at, until}
	}
	return at, until, err
}

// storableAround returns the reading twice if the column can hold it. MySQL refuses one
// that daylight saving skips in the session's zone, and gets one on either side.
func (c lockConn) storableAround(ctx context.Context, reading time.Time) (before, after time.Time, err error) {
	if !c.zoneMaySkip {
		return reading, reading, nil
	}
	const thereAndBack = "CONVERT_TZ(CONVERT_TZ(?, @@session.time_zone, '+00:00'), '+00:00', @@session.time_zone)"
	after, err = c.selectTime(ctx, "SELECT "+c.dialect.timeText(thereAndBack), wallText(reading))
	if err != nil {
		return reading, reading, fmt.Errorf("convert a time in the session's zone: %w", err)
	}
	if after.Equal(reading) {
		return reading, reading, nil
	}
	const longestSkip = 2 * time.Hour
	return reading.Add(-longestSkip), after.Add(time.Second), nil
}
