package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"
)

// BenchmarkFlood sends 500 anonymous bodies of the largest size at once, to a node whose
// memory is capped at 512 MiB. It reports the node's peak.
func BenchmarkFlood(b *testing.B) {
	const clients, size, limit = 500, 4<<20 - 100, 512 << 20
	fill := func(unit string) string { return strings.Repeat(unit, size/len(unit)) }
	for name, c := range map[string]struct{ path, body string }{
		"unknown path": {"/nowhere", `"` + fill("a") + `"`},
		"login":        {"/login", `{"name":"` + fill("a") + `"}`},
		"quotes":       {"/notices", `{"content":"<script></script>` + fill("'") + `"}`},
		"handlers":     {"/notices", `{"content":"\n` + fill("<a onclick=x>") + `"}`},
		"attributes":   {"/notices", `{"content":"<a ` + fill("b ") + `"}`},
	} {
		b.Run(name, func(b *testing.B) {
			n := start(b, b.TempDir())
			must(b, unix.Prlimit(n.pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: limit, Max: limit}, nil))
			var mu sync.Mutex
			statuses := map[int]int{}
			for b.Loop() {
				var running sync.WaitGroup
				for range clients {
					running.Go(func() {
						response, err := http.Post(n.url+c.path, "application/json", strings.NewReader(c.body))
						if err != nil {
							return // a limit refuses before it reads, and closes the connection
						}
						defer response.Body.Close()
						_, _ = io.Copy(io.Discard, response.Body)
						mu.Lock()
						defer mu.Unlock()
						statuses[response.StatusCode]++
					})
				}
				running.Wait()
			}
			status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", n.pid))
			must(b, err)
			_, peak, _ := strings.Cut(string(status), "VmHWM:")
			var kB float64
			_, err = fmt.Sscan(peak, &kB)
			must(b, err)
			b.ReportMetric(kB/1024, "peak-MiB")
			for code, count := range statuses {
				b.ReportMetric(float64(count)/float64(b.N), fmt.Sprintf("%d/op", code))
			}
		})
	}
}
