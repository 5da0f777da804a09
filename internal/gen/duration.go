package gen

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	isoDuration = regexp.MustCompile(`^p(\d+d)?(?:t((?:[\d.]+h)?(?:[\d.]+m)?(?:[\d.]+s)?))?$`)
	leadingDays = regexp.MustCompile(`^([\d.]+)d(\d.*)?$`)
)

// parseDuration reads Go's spelling, with days (1d12h), or ISO 8601's (PT30S).
// Its errors continue a sentence that has quoted the text.
func parseDuration(text string) (time.Duration, error) {
	errInvalid := errors.New("which is not a duration")
	spelling := strings.ToLower(text)
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		return 0, errors.New("a number without a unit")
	}
	if strings.Contains(text, "-") {
		return 0, errors.New("which is negative")
	}
	if iso := isoDuration.FindStringSubmatch(spelling); iso != nil {
		spelling = iso[1] + iso[2]
	} else if strings.Contains(strings.ReplaceAll(text, "MS", "ms"), "M") {
		return 0, errors.New("where M could be minutes or months")
	}
	const hoursPerDay = 24
	var days time.Duration
	if match := leadingDays.FindStringSubmatch(spelling); match != nil {
		hours, err := time.ParseDuration(match[1] + "h")
		if err != nil || hours > math.MaxInt64/hoursPerDay {
			return 0, errInvalid
		}
		days, spelling = hours*hoursPerDay, cmp.Or(match[2], "0s")
	}
	rest, err := time.ParseDuration(spelling)
	if err != nil || rest > math.MaxInt64-days {
		return 0, errInvalid
	}
	return days + rest, nil
}

// durationCode writes d in the largest unit that divides it.
func durationCode(timePkg string, d time.Duration) string {
	if d == 0 {
		return timePkg + ".Duration(0)"
	}
	unit, name := time.Nanosecond, "Nanosecond"
	for size, sizeName := range map[time.Duration]string{
		time.Microsecond: "Microsecond", time.Millisecond: "Millisecond", time.Second: "Second", time.Minute: "Minute", time.Hour: "Hour",
	} {
		if d%size == 0 && size > unit {
			unit, name = size, sizeName
		}
	}
	if d == unit {
		return timePkg + "." + name
	}
	return fmt.Sprintf("%d * %s.%s", d/unit, timePkg, name)
}
