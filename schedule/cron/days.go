package cron

import (
	"strings"
	"time"
)

// A shape is all that the day fields can tell about a month: its length and the
// weekday on which it starts.
type shape int

const shapes shape = 4 * 7

func shapeOf(year int, month time.Month) shape {
	last := time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC)
	length := last.Day()
	return shape((length-28)*7 + (int(last.Weekday())+36-length)%7)
}

func (m shape) length() int { return 28 + int(m)/7 }

func (m shape) weekday(day int) time.Weekday { return time.Weekday((int(m) + day - 1) % 7) }

// nearestWorkday returns the day from Monday to Friday that is nearest to day
// within the month, or 0 if the month has no such date.
func (m shape) nearestWorkday(day int) int {
	switch weekday := m.weekday(day); {
	case day > m.length():
		return 0
	case weekday == time.Saturday && day == 1:
		return day + 2
	case weekday == time.Saturday:
		return day - 1
	case weekday == time.Sunday && day == m.length():
		return day - 2
	case weekday == time.Sunday:
		return day + 1
	}
	return day
}

// A calendar holds the matching days for each shape of month.
type calendar [shapes]set

func (c *calendar) occursIn(months set) bool {
	// In 28 years that skip no leap day, each month takes all its shapes.
	for year := 2001; year <= 2028; year++ {
		for month := months.next(1); month != none; month = months.next(month + 1) {
			if c[shapeOf(year, time.Month(month))] != 0 {
				return true
			}
		}
	}
	return false
}

// A dayRule is one item in the list of a day field.
type dayRule func(m shape, day int) bool

func isAny(list string) bool { return list == "*" || list == "?" }

func parseDays(list string, f field, parseRule func(f field, item string) (dayRule, error)) (calendar, error) {
	if isAny(list) {
		list = "*"
	}
	var c calendar
	for item := range strings.SplitSeq(list, ",") {
		matches, err := parseRule(f, item)
		if err != nil {
			return calendar{}, f.wrapError(list, err)
		}
		for m := range shapes {
			for day := 1; day <= m.length(); day++ {
				if matches(m, day) {
					c[m] |= 1 << day
				}
			}
		}
	}
	return c, nil
}

func parseDayOfMonth(f field, item string) (dayRule, error) {
	switch item {
	case "L":
		return func(m shape, day int) bool { return day == m.length() }, nil
	case "LW":
		return func(m shape, day int) bool { return day == m.nearestWorkday(m.length()) }, nil
	}
	if text, ok := strings.CutPrefix(item, "L-"); ok {
		n, err := parseCount(text, "L-")
		return func(m shape, day int) bool { return day == m.length()-n }, err
	}
	if text, ok := strings.CutSuffix(item, "W"); ok {
		n, err := f.parseValue(text)
		return func(m shape, day int) bool { return day == m.nearestWorkday(n) }, err
	}
	days, err := f.parseItem(item)
	return func(_ shape, day int) bool { return days.has(day) }, err
}

func parseWeekday(f field, item string) (dayRule, error) {
	if text, ok := strings.CutSuffix(item, "L"); ok {
		n, err := f.parseValue(text)
		return func(m shape, day int) bool { return int(m.weekday(day)) == n%7 && day+7 > m.length() }, err
	}
	if text, ordinal, ok := strings.Cut(item, "#"); ok {
		n, err := f.parseValue(text)
		if err != nil {
			return nil, err
		}
		week, err := parseCount(ordinal, "#")
		return func(m shape, day int) bool { return int(m.weekday(day)) == n%7 && (day+6)/7 == week }, err
	}
	weekdays, err := f.parseItem(item)
	weekdays |= weekdays >> 7 // 7 is Sunday too
	return func(m shape, day int) bool { return weekdays.has(int(m.weekday(day))) }, err
}
