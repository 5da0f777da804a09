package cron

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// A set holds numbers from 0 to 63.
type set uint64

// none is what next returns at the end of a set.
const none = 64

func (s set) has(n int) bool { return s>>n&1 != 0 }

// next returns the least member that is n or more.
func (s set) next(n int) int { return bits.TrailingZeros64(uint64(s >> n << n)) }

// A field describes the values of one position in an expression.
type field struct {
	name     string
	min, max int
	names    []string // of the values from 1
	forms    string   // what else the field takes, for messages
	week     bool     // 0 and 7 are the same day
}

var (
	monthField = field{
		name: "month", min: 1, max: 12, forms: " or a name from JAN to DEC",
		names: strings.Fields("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"),
	}
	dayOfMonthField = field{name: "day of month", min: 1, max: 31, forms: ", or a form such as L, L-3, LW or 15W"}
	weekdayField    = field{
		name: "weekday", max: 7, week: true, forms: ", a name from MON to SUN, or a form such as FRIL or FRI#2",
		names: strings.Fields("MON TUE WED THU FRI SAT SUN"),
	}
)

func (f field) parse(list string) (set, error) {
	var all set
	for item := range strings.SplitSeq(list, ",") {
		values, err := f.parseItem(item)
		if err != nil {
			return 0, f.wrapError(list, err)
		}
		all |= values
	}
	return all, nil
}

func (f field) wrapError(list string, err error) error {
	return fmt.Errorf("%s field %q: %w", f.name, list, err)
}

// parseItem reads *, a or a-b, each with an optional /step.
func (f field) parseItem(item string) (values set, err error) {
	span, stepText, stepped := strings.Cut(item, "/")
	first, last, err := f.parseSpan(span, stepped)
	if err != nil {
		return 0, err
	}
	step := 1
	if stepped {
		if step, err = parseCount(stepText, "/"); err != nil {
			return 0, err
		}
	}
	for n := first; n <= last; n += step {
		values |= 1 << n
	}
	return values, nil
}

func (f field) parseSpan(span string, stepped bool) (first, last int, err error) {
	if span == "*" {
		if f.week {
			return 1, f.max, nil // Spring's week starts on Monday
		}
		return f.min, f.max, nil
	}
	from, to, isRange := strings.Cut(span, "-")
	if first, err = f.parseValue(from); err != nil {
		return 0, 0, err
	}
	switch {
	case !isRange && stepped:
		return first, f.max, nil
	case !isRange:
		return first, first, nil
	}
	if last, err = f.parseValue(to); err != nil {
		return 0, 0, err
	}
	if f.week && first == 7 && last != 7 {
		first = 0
	}
	if first > last {
		return 0, 0, fmt.Errorf("the range %s runs backwards; split it, as in %s-%d,%d-%s", span, from, f.max, f.min, to)
	}
	return first, last, nil
}

func (f field) parseValue(text string) (int, error) {
	if i := slices.Index(f.names, text); i >= 0 {
		return i + 1, nil
	}
	if n, err := strconv.ParseUint(text, 10, 8); err == nil && f.min <= int(n) && int(n) <= f.max {
		return int(n), nil
	}
	problem := fmt.Sprintf("%q is not allowed", text)
	if text == "" {
		problem = "a value is missing"
	}
	separator := ","
	if f.forms == "" {
		separator = " or"
	}
	return 0, fmt.Errorf("%s; write *%s a number from %d to %d%s", problem, separator, f.min, f.max, f.forms)
}

// parseCount reads the number after a sign such as /. All counts that exceed
// every field mean the same, so they are cut down to one that cannot overflow.
func parseCount(text, sign string) (int, error) {
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil || n == 0 {
		return 0, fmt.Errorf("%q cannot follow %s; write a whole number from 1", text, sign)
	}
	return int(min(n, none)), nil
}
