package load

import (
	"go/build"
	"go/build/constraint"
	"io"
	"slices"
	"strings"
)

// A Target is one build configuration.
type Target struct {
	GOOS, GOARCH string
	Cgo          bool
	Tags         string // separated by commas
}

// ports names every GOOS and GOARCH of "go tool dist list" at least once, the
// commonest first.
var ports = strings.Fields(`
	linux/amd64 linux/arm64 darwin/arm64 darwin/amd64 windows/amd64 windows/arm64 windows/386
	linux/386 linux/arm linux/loong64 linux/mips linux/mips64 linux/mips64le linux/mipsle
	linux/ppc64 linux/ppc64le linux/riscv64 linux/s390x
	freebsd/amd64 freebsd/arm64 freebsd/386 freebsd/arm netbsd/amd64 netbsd/arm64 netbsd/386 netbsd/arm
	openbsd/amd64 openbsd/arm64 openbsd/386 openbsd/arm openbsd/ppc64 openbsd/riscv64
	dragonfly/amd64 solaris/amd64 illumos/amd64 aix/ppc64 plan9/amd64 plan9/386 plan9/arm
	android/arm64 android/amd64 android/386 android/arm ios/arm64 ios/amd64 js/wasm wasip1/wasm`)

// MaxTags is the number of custom tags in a constraint that [Satisfy] can search.
const MaxTags = 10

func host() Target {
	return Target{GOOS: build.Default.GOOS, GOARCH: build.Default.GOARCH, Cgo: build.Default.CgoEnabled}
}

// Satisfy returns a target that builds files with the constraint x, which may
// be nil. It prefers the host, and few tags.
func Satisfy(x constraint.Expr) (Target, bool) {
	if host().Builds(x) {
		return host(), true
	}
	tags := customTags(x)
	if len(tags) > MaxTags {
		return Target{}, false
	}
	bases := []Target{host()}
	for _, port := range ports {
		goos, goarch, _ := strings.Cut(port, "/")
		bases = append(bases, Target{GOOS: goos, GOARCH: goarch})
	}
	for _, base := range bases {
		for set := range 2 << len(tags) {
			var chosen []string
			for i, tag := range tags {
				if set&(1<<i) != 0 {
					chosen = append(chosen, tag)
				}
			}
			t := base
			t.Tags = strings.Join(chosen, ",")
			t.Cgo = base.Cgo != (set>>len(tags) == 1) // the top bit flips cgo
			if t.Builds(x) {
				return t, true
			}
		}
	}
	return Target{}, false
}

// customTags returns the tags of x that only -tags can set.
func customTags(x constraint.Expr) []string {
	var tags []string
	x.Eval(func(tag string) bool { // Eval visits every tag
		inPort := func(port string) bool { return slices.Contains(strings.Split(port, "/"), tag) }
		if tag != "unix" && tag != "cgo" && !slices.ContainsFunc(ports, inPort) {
			tags = append(tags, tag)
		}
		return false
	})
	slices.Sort(tags)
	return slices.Compact(tags)
}

// Builds reports whether the target builds files with the constraint x, which
// may be nil.
func (t Target) Builds(x constraint.Expr) bool {
	if x == nil {
		return true
	}
	c := build.Default
	c.GOOS, c.GOARCH, c.CgoEnabled, c.BuildTags = t.GOOS, t.GOARCH, t.Cgo, strings.Split(t.Tags, ",")
	c.OpenFile = func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("//go:build " + x.String() + "\n\npackage p\n")), nil
	}
	ok, err := c.MatchFile("", "p.go")
	return ok && err == nil
}
