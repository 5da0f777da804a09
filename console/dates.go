package console

import (
	"cmp"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"

	"github.com/weft/weft"
)

// The year comes first, since 1/2/2027 is a different day in different countries.
var typedTime = regexp.MustCompile(`^(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?) ?[日号]?` +
	`(?:(?:[ T]|[日号])([上下]午)? ?(\d\d?)(?:[:时点](\d\d?)(?:[:分](\d\d?)(\.\d{1,9})?秒?|分)?|[时点])? ?([AP]M)?` +
	` ?(Z|UTC|(?:UTC)?[-+ ](?:0\d|1[0-4]):?[0-5]\d)?)?$`)

var compactDate = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)\b`)

// parseTime reads a field, which may be empty. A date stands for the start of the
// day that is so many days later.
func parseTime(values url.Values, field string, zone *time.Location, days int) (time.Time, error) {
	text := typed(values, field)
	if text == "" {
		return time.Time{}, nil
	}
	t, hasClock, ok := readTime(text, zone)
	switch {
	case !ok:
		return time.Time{}, weft.Errorf(weft.Invalid, "%s=%.100q is not a time; write the year first, as in 2030-01-31 or 2030-01-31 14:05", field, text)
	case hasClock:
		return t, nil
	default:
		return startOf(t.AddDate(0, 0, days), zone), nil
	}
}

// startOf returns the first moment of a date in a zone.
func startOf(date time.Time, zone *time.Location) time.Time {
	t := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, zone)
	if t.Day() != date.Day() { // summer time has skipped midnight
		_, t = t.ZoneBounds()
	}
	return t
}

// readTime gives a date without a clock as that day in UTC.
func readTime(text string, zone *time.Location) (_ time.Time, hasClock, ok bool) {
	text = strings.Join(strings.Fields(strings.ToUpper(width.Narrow.String(text))), " ")
	m := typedTime.FindStringSubmatch(compactDate.ReplaceAllString(text, "$1-$2-$3"))
	if m == nil {
		return time.Time{}, false, false
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(m[i]) // 0 for a part that is left out
		return n
	}
	day := time.Date(number(1), time.Month(number(2)), number(3), 0, 0, 0, 0, time.UTC)
	ok = int(day.Month()) == number(2) && day.Day() == number(3)
	if m[5] == "" {
		return day, false, ok
	}
	hour, minute, second := number(5), number(6), number(7)
	switch half := cmp.Or(m[4], m[9]); {
	case (half == "PM" || half == "下午") && hour < 12:
		hour += 12
	case half == "AM" && hour == 12:
		hour = 0
	case (half == "AM" || half == "上午") && hour >= 12: // 上午12点 is noon to some, and midnight to others
		ok = false
	}
	if offset := strings.NewReplacer("UTC", "", "Z", "", ":", "", " ", "").Replace(m[10]); m[10] != "" { // a query turns + into a space
		n, _ := strconv.Atoi(offset)
		zone = time.FixedZone("", n/100*3600+n%100*60)
	}
	fraction, _ := time.ParseDuration("0" + m[8] + "s")
	ok = ok && minute < 60 && second < 60 && (hour < 24 || hour == 24 && minute+second == 0)
	return time.Date(day.Year(), day.Month(), day.Day(), hour, minute, second, int(fraction), zone), true, ok
}
