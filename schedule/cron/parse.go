package cron

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
)

// maxSpec is the most bytes that an expression may have. One that lists every
// value of every field has about half as many.
const maxSpec = 1024

// ErrDisabled is the error for "-", by which a configuration turns a schedule off.
var ErrDisabled = errors.New("it disables a schedule, so it never fires; give an expression")

// Parse returns the schedule that spec describes on the clock of zone, which is
// [time.Local] if nil. An expression that can never fire is an error.
func Parse(spec string, zone *time.Location) (*Schedule, error) {
	if len(spec) > maxSpec {
		return nil, fmt.Errorf("cron expression has %d bytes; shorten it to %d with ranges and steps", len(spec), maxSpec)
	}
	s, err := parse(strings.Fields(strings.ToUpper(narrow(spec))))
	if err != nil {
		return nil, fmt.Errorf("cron expression %q: %w", spec, err)
	}
	s.zone = cmp.Or(zone, time.Local)
	return s, nil
}

// narrow undoes what input methods and web pages do to ASCII text: full-width
// forms, and characters that cannot be seen.
func narrow(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\uFEFF' || r == '\u200B':
			return -1
		case '！' <= r && r <= '～':
			return r - '！' + '!'
		}
		return r
	}, text)
}

func parse(fields []string) (*Schedule, error) {
	switch {
	case len(fields) == 1 && fields[0] == "-":
		return nil, ErrDisabled
	case len(fields) > 0 && strings.HasPrefix(fields[0], "@"):
		return parseMacro(strings.Join(fields, " "))
	case len(fields) > 0 && strings.Contains(fields[0], "TZ="):
		return nil, errors.New("a time zone is not part of the expression; remove it, and give it as the zone")
	case len(fields) == 5:
		return parseFive(fields)
	case len(fields) == 6:
		return parseSix(fields)
	case len(fields) == 7:
		return nil, fmt.Errorf("it has 7 fields, and Quartz's year field is not supported; remove %q or a stray space, "+
			"and write weekdays as names, since Quartz counts Sunday as 1 and here 1 is Monday", fields[6])
	}
	return nil, fmt.Errorf("it needs 6 fields and has %d; write second, minute, hour, day of month, month and weekday "+
		`with spaces between them, as in "0 30 9 * * MON-FRI", or leave out the second`, len(fields))
}

var macros = map[string]string{
	"@YEARLY":   "0 0 0 1 1 *",
	"@ANNUALLY": "0 0 0 1 1 *",
	"@MONTHLY":  "0 0 0 1 * *",
	"@WEEKLY":   "0 0 0 * * SUN",
	"@DAILY":    "0 0 0 * * *",
	"@MIDNIGHT": "0 0 0 * * *",
	"@HOURLY":   "0 0 * * * *",
}

func parseMacro(name string) (*Schedule, error) {
	spec, ok := macros[name]
	if !ok {
		return nil, errors.New("there is no such macro; write just one of @yearly, @annually, @monthly, @weekly, @daily, @midnight and @hourly")
	}
	return parseSix(strings.Fields(spec))
}

// parseFive reads a crontab's fields, unless Spring and Unix disagree on them.
func parseFive(fields []string) (*Schedule, error) {
	clock, days, months, weekdays := "0 "+fields[0]+" "+fields[1], fields[2], fields[3], fields[4]
	six := func(days, weekdays string) string { return strings.Join([]string{clock, days, months, weekdays}, " ") }
	spec := six(days, weekdays)
	// Unix counts steps from Sunday as 0.
	unixWeekdays := strings.NewReplacer("*/", "0/", "SUN/", "0/").Replace(weekdays)

	s, err := parseSix(strings.Fields(spec))
	if (err == nil || errors.Is(err, errNeverFires)) && !isAny(days) && !isAny(weekdays) {
		return nil, fmt.Errorf("day of month and weekday are both restricted, which Unix reads as either and Spring as both; "+
			"for days that match both write the six fields %q, and for either use two schedules, %q and %q",
			spec, six(days, "*"), six("*", unixWeekdays))
	}
	if err != nil {
		return nil, fmt.Errorf("%w (five fields start with the minute)", err)
	}
	unixSpec := six(days, unixWeekdays)
	if unix, err := parseSix(strings.Fields(unixSpec)); err == nil && *unix != *s {
		return nil, fmt.Errorf("weekday %q steps through other days in Unix than in Spring; write six fields, %q for Unix's days or %q for Spring's",
			weekdays, unixSpec, spec)
	}
	return s, nil
}

var errNeverFires = errors.New("it never fires")

func parseSix(fields []string) (*Schedule, error) {
	var s Schedule
	var errs [6]error
	var days, weekdays calendar
	s.seconds, errs[0] = field{name: "second", max: 59}.parse(fields[0])
	s.minutes, errs[1] = field{name: "minute", max: 59}.parse(fields[1])
	s.hours, errs[2] = field{name: "hour", max: 23}.parse(fields[2])
	days, errs[3] = parseDays(fields[3], dayOfMonthField, parseDayOfMonth)
	s.months, errs[4] = monthField.parse(fields[4])
	weekdays, errs[5] = parseDays(fields[5], weekdayField, parseWeekday)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	for m := range shapes {
		s.days[m] = days[m] & weekdays[m]
	}
	if !s.days.occursIn(s.months) {
		return nil, fmt.Errorf("%w, as no date has day of month %q, month %q and weekday %q at once; change one of them",
			errNeverFires, fields[3], fields[4], fields[5])
	}
	return &s, nil
}
