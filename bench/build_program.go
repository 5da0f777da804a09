package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const weftModule = "github.com/weft/weft"

// A specimen is the source of a method, in which # stands for its number.
type specimen struct{ name, source string }

const onInterface = "cache-interface"

const getBody = "\nfunc (s *S) doGet#(ctx context.Context, a A#) (r R#, _ error) { return }"

var (
	handWritten = specimen{"hand-written", strings.Replace(getBody, "doGet", "Get", 1)}

	specimens = []specimen{
		{"none", getBody},
		{"cache", "//weft:cache ttl=1m" + getBody},
		{onInterface, "//weft:cache ttl=1m\nGet#(ctx context.Context, a A#) (R#, error)"},
		{"cache.batch", "//weft:cache.batch ttl=1m\nfunc (s *S) doGet#(ctx context.Context, a []A#) (r map[A#]R#, _ error) { return }"},
		{"cache.put", "//weft:cache.put name=c#" + getBody},
		{"cache.evict", "//weft:cache.evict name=c#" + getBody},
		{"auth", "//weft:auth perm=p#" + getBody},
		{"validate", "//weft:validate" + getBody},
		{"scope", "//weft:scope dept=dept_id perm=p#" + getBody},
		{"limit", `//weft:limit count=5 per=1m key="{a}"` + getBody},
		{"dedupe", "//weft:dedupe" + getBody},
		{"dedupe-replay", "//weft:dedupe replay=1h" + getBody},
		{"audit", "//weft:audit title=T# action=update" + getBody},
		{"async", "//weft:async" + getBody},
		{"schedule", "//weft:schedule rate=1h\nfunc (s *S) doGet#(ctx context.Context) error { return nil }"}, // a job has no types of its own
		{"lock", `//weft:lock name="l#:{a.ID#}"` + getBody},
		{"datasource", "//weft:datasource name=replica" + getBody},
		{"tx", "//weft:tx" + getBody},
		{"job", "//weft:job name=j#\nfunc (s *S) doGet#(ctx context.Context, a A#) error { return nil }"},
		{"retry", "//weft:retry" + getBody},
		{"timeout", "//weft:timeout after=1s" + getBody},
		{"breaker", "//weft:breaker" + getBody},
		{"bulkhead", "//weft:bulkhead max=5" + getBody},
		{"fallback", "//weft:fallback to={s.other#}" + getBody + "\nfunc (s *S) other#(ctx context.Context, a A#, _ error) (r R#, _ error) { return }"},
	}
)

// Every program has one woven method, so that all link weft itself.
const programHead = `package main

import (
	"context"

	"` + weftModule + `"
	"` + weftModule + `/store/memstore"
)

type S struct{ weft sWeft }

//weft:auth
func (s *S) doFirst(context.Context) error { return nil }

func main() {
	app, _ := weft.New("cost", memstore.Use())
	println(new(S).weave(app), kept)
}
`

// The fields' names differ, or the compiler would share generic code between the methods.
const ownTypes = `
type A# struct{ ID# int64 }
type R# struct { ID# int64; Name string }
`

// program returns a main package with n such methods, none of which the linker can drop.
func (s specimen) program(n int) string {
	each := func(text string) string {
		var all strings.Builder
		for i := range n {
			all.WriteString(strings.ReplaceAll(text, "#", strconv.Itoa(i)))
		}
		return all.String()
	}
	if s.name == onInterface {
		return programHead + each(ownTypes) + "type I interface {\n" + each(s.source+"\n") + "}\nvar kept = []any{WeaveI, " + each("I.Get#, ") + "}\n"
	}
	return programHead + each(ownTypes+s.source+"\n") + "\nvar kept = []any{" + each("(*S).Get#, ") + "}\n"
}

// A workshop is a throw-away module that builds against this checkout.
type workshop struct{ dir string }

// setUp makes the module and the generator in the empty directory.
func (w workshop) setUp() error {
	checkout, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", weftModule).Output()
	if err != nil {
		return fmt.Errorf("find weft from the current directory: %w", err)
	}
	for _, args := range [][]string{
		{"mod", "init", "cost"},
		{"work", "init", ".", strings.TrimSpace(string(checkout))},
		{"build", "-o", "weft", weftModule + "/cmd/weft"},
	} {
		if _, _, err := w.run("go", args...); err != nil {
			return err
		}
	}
	return nil
}

// A cost is what it takes to compile one package, and the size of its binary.
type cost struct {
	bytes, peakBytes int64
	cpu              time.Duration
}

// build calls the compiler and the linker itself, so that it neither counts the
// go command's work nor is answered from the build cache.
func (w workshop) build(program string) (c cost, _ error) {
	if err := w.generate(program); err != nil {
		return c, err
	}
	if err := w.buildImports(); err != nil {
		return c, err
	}
	// A short compilation is repeated, and the least disturbed one counts.
	for tries, began := 0, time.Now(); tries < 5 && time.Since(began) < time.Second; tries++ {
		_, state, err := w.run("go", "tool", "compile", "-p=main", "-complete", "-pack", "-c="+strconv.Itoa(min(runtime.GOMAXPROCS(0), 4)),
			"-importcfg=imports", "-o=main.a", "main.go", "weft_gen.go")
		if err != nil {
			return c, err
		}
		if cpu := state.UserTime() + state.SystemTime(); tries == 0 || cpu < c.cpu {
			c.cpu, c.peakBytes = cpu, peakBytes(state)
		}
	}
	if _, _, err := w.run("go", "tool", "link", "-importcfg=imports", "-o=program", "main.a"); err != nil {
		return c, err
	}
	binary, err := os.Stat(w.path("program"))
	if err == nil {
		c.bytes = binary.Size()
	}
	return c, err
}

func (w workshop) generate(program string) error {
	_ = os.Remove(w.path("weft_gen.go")) // the last program's, if any
	err := os.WriteFile(w.path("main.go"), []byte(program), 0o600)
	if err == nil {
		_, _, err = w.run(w.path("weft"), "gen")
	}
	return err
}

// buildImports compiles all that the program depends on, and lists it in the file imports.
func (w workshop) buildImports() error {
	imports, _, err := w.run("go", "list", "-f", `{{join .Imports " "}}`)
	if err != nil {
		return err
	}
	const line = "{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}"
	list, _, err := w.run("go", append([]string{"list", "-export", "-deps", "-f", line}, strings.Fields(imports)...)...)
	return errors.Join(err, os.WriteFile(w.path("imports"), []byte(list), 0o600))
}

func (w workshop) path(name string) string { return filepath.Join(w.dir, name) }

func (w workshop) run(name string, args ...string) (string, *os.ProcessState, error) {
	var out, complaints strings.Builder
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = w.dir, &out, &complaints
	cmd.Env = append(cmd.Environ(), "GOWORK="+w.path("go.work"))
	if err := cmd.Run(); err != nil {
		return "", nil, fmt.Errorf("%s: %w\n%s%s", cmd, err, &out, &complaints)
	}
	return out.String(), cmd.ProcessState, nil
}

func peakBytes(state *os.ProcessState) int64 {
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}
