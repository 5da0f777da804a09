package gen_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/go/packages"
)

// BenchmarkAgainstLoading generates a package and loads it with go/packages, in
// turns, with a warm build cache. The goal for gen/load is at most 2.
func BenchmarkAgainstLoading(b *testing.B) {
	for _, methods := range []int{20, 2000} {
		b.Run(fmt.Sprintf("methods=%d", methods), func(b *testing.B) {
			m := newModule(b)
			const perType = 20
			for i := range methods / perType {
				m.write(fmt.Sprintf("p/service%d.go", i), keyedService(i, perType))
			}
			generate := func() { m.generate(m.config("./p")) }
			load := func() {
				pkgs, err := packages.Load(&packages.Config{Dir: m.dir, Mode: packages.LoadSyntax}, "./p")
				if err != nil || packages.PrintErrors(pkgs) > 0 {
					b.Fatal("the package does not load:", err)
				}
			}
			m.apply(m.generate(m.config("./p")))
			load()
			var generating, loading time.Duration
			for b.Loop() {
				generating += timed(generate)
				loading += timed(load)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(generating.Seconds()*1000/float64(b.N), "gen-ms")
			b.ReportMetric(loading.Seconds()*1000/float64(b.N), "load-ms")
			b.ReportMetric(float64(generating)/float64(loading), "gen/load")
		})
	}
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

func keyedService(n, methods int) string {
	var src strings.Builder
	fmt.Fprintf(&src, "package p\n\nimport \"context\"\n\ntype Service%d struct{ weft service%[1]dWeft }\n", n)
	for i := range methods {
		fmt.Fprintf(&src, `
// Get%d returns a name.
//
//weft:trace.key key="user:{id}"
func (s *Service%d) doGet%[1]d(ctx context.Context, id int64, name string) (string, error) {
	return name, ctx.Err()
}
`, i, n)
	}
	return src.String()
}
