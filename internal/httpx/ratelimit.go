package httpx

import (
	"fmt"
	"hash/crc32"
	"net/http"
	"strconv"
	"time"

	"github.com/weft/weft/limit"
)

// AddRateLimit adds the fields of the IETF's draft on RateLimit headers.
func AddRateLimit(h http.Header, rule string, count int, per time.Duration, d limit.Decision) {
	// The checksum tells rules apart, and does not show a method's name to clients.
	name := fmt.Sprintf(`"%d-per-%v-%08x"`, count, period(per), crc32.ChecksumIEEE([]byte(rule)))
	policy := fmt.Sprintf("%s;q=%d", name, count)
	for times := range time.Duration(1000) { // a window is in whole seconds
		if window := per * (times + 1); window%time.Second == 0 {
			policy = fmt.Sprintf("%s;q=%d;w=%d", name, int64(count)*int64(times+1), window/time.Second)
			break
		}
	}
	h.Add("Ratelimit-Policy", policy)
	h.Add("Ratelimit", fmt.Sprintf("%s;r=%d;t=%d", name, d.Remaining, seconds(d.Reset)))
}

func period(per time.Duration) string { return strconv.FormatFloat(per.Seconds(), 'f', -1, 64) + "s" }

// seconds rounds up, so that a client who waits that long is admitted.
func seconds(d time.Duration) int64 { return max(1, int64((d+time.Second-1)/time.Second)) }
