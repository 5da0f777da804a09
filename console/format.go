package console

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/internal/redact"
)

// The types here are numbers in JSON, and words on a page.

// A count is written with commas.
type count int64

func (c count) String() string { return commas(strconv.FormatInt(int64(c), 10)) }

func commas(text string) string {
	for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// A span is in seconds.
type span float64

func spanOf(d time.Duration) span { return span(d.Seconds()) }

func (s span) String() string {
	switch v := float64(s); {
	case v == 0:
		return "–"
	case v < 1e-6:
		return "< 1 µs"
	case v < 1e-3:
		return rounded(v*1e6) + " µs"
	case v < 1:
		return rounded(v*1e3) + " ms"
	case v < 120:
		return rounded(v) + " s"
	case v < 2*3600:
		return fmt.Sprintf("%.0f min", v/60)
	case v < 48*3600:
		return fmt.Sprintf("%.0f h", v/3600)
	default:
		return fmt.Sprintf("%.0f days", v/86400)
	}
}

// A size is in bytes.
type size int64

func (s size) String() string {
	v, units := float64(s), []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for ; v >= 1024 && len(units) > 1; units = units[1:] {
		v /= 1024
	}
	return rounded(v) + " " + units[0]
}

// percent shows neither 0% nor 100% unless that is exact.
func percent(part, whole count) string {
	if whole == 0 {
		return "–"
	}
	share := 100 * float64(part) / float64(whole)
	if part > 0 && part < whole {
		share = min(max(share, 0.1), 99.9)
	}
	return strings.TrimSuffix(strconv.FormatFloat(share, 'f', 1, 64), ".0") + "%"
}

// rounded keeps three digits, or all that are before the point.
func rounded(v float64) string {
	if v >= 100 {
		return count(v + 0.5).String()
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}

const maxError = 2000 // bytes, since a page may show a thousand errors

func errorText(err error) string {
	if err == nil {
		return ""
	}
	text := err.Error()
	if len(text) > maxError {
		text = strings.ToValidUTF8(text[:maxError], "") + "…"
	}
	return text
}

// maskedText is for an error that other nodes get through the store.
func maskedText(err error) string {
	if err == nil {
		return ""
	}
	return new(redact.Redactor).Error(err, maxError)
}
