//go:build unix

package locks

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

// A process runs serve.
type process struct {
	*os.Process
	w      *world
	input  io.Writer
	output *bufio.Scanner
}

func (w *world) process() process {
	var address string
	if w.db != nil {
		address = w.db.DSN
	} else {
		address = w.redis[0].URL()
	}
	cmd := exec.CommandContext(w.Context(), must(os.Executable()))
	cmd.Env = append(os.Environ(), "LOCKS_KIND="+w.kind, "LOCKS_ADDRESS="+address, "LOCKS_NAME="+w.name)
	cmd.Stderr = w.Output()
	input, output := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	must(0, cmd.Start())
	w.Cleanup(func() { _ = cmd.Wait() }) // it is killed
	return process{cmd.Process, w, input, bufio.NewScanner(output)}
}

func (p process) answers(command, want string) {
	p.w.Helper()
	must(fmt.Fprintln(p.input, command))
	if p.output.Scan(); p.output.Text() != want {
		p.w.Fatalf("%s: got %q, want %q", command, p.output.Text(), want)
	}
}

func TestHoldersThatLivePauseAndDie(t *testing.T) {
	on(t, everyStore, func(w *world) {
		a, b, c := w.process(), w.process(), w.process()
		// pause follows a renewal, or SQLite's write lock might be stopped with its process.
		pause := func(p process, signal os.Signal) time.Time {
			asked := time.Now()
			p.answers("renew", "<nil>")
			w.is(p.Signal(signal), nil)
			return asked
		}

		a.answers("try", "held")
		time.Sleep(lease + lease/8)
		c.answers("try", "busy")

		stopped := pause(a, syscall.SIGSTOP)
		b.answers("await", "held")
		equal(w, time.Since(stopped) > lease*9/10, true)
		w.is(a.Signal(syscall.SIGCONT), nil)
		a.answers("release", "lost")
		c.answers("try", "busy")

		killed := pause(b, syscall.SIGKILL)
		c.answers("await", "held")
		equal(w, time.Since(killed) > lease*9/10, true)
		c.answers("release", "<nil>")
		a.answers("try", "held")
	})
}
