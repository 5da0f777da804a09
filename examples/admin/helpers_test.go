package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/weft/weft/examples/admin/database"
)

// With this variable set, the test binary is the service.
const asService = "ADMIN_TEST_AS_SERVICE"

func TestMain(m *testing.M) {
	if os.Getenv(asService) != "" {
		main()
		return
	}
	m.Run()
}

func command(t testing.TB, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, os.Args[0], args...)
	// The developer's own settings must not reach the test's nodes.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "ADMIN_") })
	cmd.Env = append(cmd.Env, asService+"=1", "GORACE=atexit_sleep_ms=0")
	return cmd
}

// A node is a running service, as its start-up message describes it.
type node struct {
	t         testing.TB
	url       string
	passwords map[string]string
	tokens    map[string]string // of the users who have logged in
	// stop sends SIGTERM and expects a clean exit. The test's end does it too.
	stop func()
	pid  int
}

func start(t testing.TB, data string, flags ...string) *node {
	t.Helper()
	return launch(t, nil, append([]string{"-data", data}, flags...)...)()
}

// launch starts a node, and returns a function that waits until it serves.
func launch(t testing.TB, env []string, flags ...string) func() *node {
	t.Helper()
	cmd := command(t, append([]string{"-addr", "127.0.0.1:0"}, flags...)...)
	cmd.Env = append(cmd.Env, env...)
	cmd.Stderr = t.Output()
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	n := &node{t: t, pid: cmd.Process.Pid, passwords: map[string]string{}, tokens: map[string]string{}, stop: sync.OnceFunc(func() {
		if err := errors.Join(cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()); err != nil {
			t.Error(err)
		}
	})}
	t.Cleanup(n.stop)
	return func() *node { return n.readBanner(stdout) }
}

func (n *node) readBanner(stdout io.Reader) *node {
	n.t.Helper()
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if url, ok := strings.CutPrefix(lines.Text(), "listening on "); ok {
			n.url = url
		} else if login, _, ok := strings.Cut(lines.Text(), " sees "); ok {
			name, password, _ := strings.Cut(strings.TrimSpace(login), ":")
			n.passwords[name] = password
		} else if lines.Text() == "Try:" {
			return n
		}
	}
	n.t.Fatal("the service did not start")
	return nil
}

// A client makes requests as a user or, without a name, as nobody.
type client struct {
	*node
	name   string
	header http.Header
}

func (n *node) as(name string) client {
	n.t.Helper()
	c := client{n, name, http.Header{"Content-Type": {"application/json"}}}
	if name == "" {
		return c
	}
	if n.tokens[name] == "" {
		n.tokens[name] = c.login(name, n.passwords[name], http.StatusOK)
	}
	return c.with("Authorization", "Bearer "+n.tokens[name])
}

func (c client) with(header, value string) client {
	c.header = c.header.Clone()
	c.header.Set(header, value)
	return c
}

func (c client) login(name, password string, wantCode int) (token string) {
	c.t.Helper()
	return send[string](c, http.MethodPost, "/login", fmt.Sprintf(`{"name":%q,"password":%q}`, name, password), wantCode)
}

type response struct {
	status int
	header http.Header
	body   []byte
}

func (c client) do(method, path, body string) response {
	c.t.Helper()
	request, err := http.NewRequest(method, c.url+path, strings.NewReader(body))
	must(c.t, err)
	request.Header = c.header
	resp, err := (&http.Client{Timeout: 10 * time.Second}).Do(request)
	must(c.t, err)
	defer resp.Body.Close()
	content, err := io.ReadAll(resp.Body)
	must(c.t, err)
	return response{resp.StatusCode, resp.Header, content}
}

func get[T any](c client, path string, wantCode int) T {
	c.t.Helper()
	return send[T](c, http.MethodGet, path, "", wantCode)
}

func send[T any](c client, method, path, body string, wantCode int) T {
	c.t.Helper()
	resp := c.do(method, path, body)
	var reply struct {
		Code int
		Msg  string
		Data T
	}
	must(c.t, json.Unmarshal(resp.body, &reply))
	if resp.status != wantCode || reply.Code != wantCode || reply.Msg == "" || strings.Contains(reply.Msg, "SQL") {
		c.t.Fatalf("%s %s %s as %q: got status %d and %+v, want code %d", method, path, body, c.name, resp.status, reply, wantCode)
	}
	return reply.Data
}

func execSQL(t testing.TB, data, statement string) {
	t.Helper()
	db, err := database.SQLite(t.Context(), data)
	must(t, err)
	defer db.Close()
	_, err = db.Primary.ExecContext(t.Context(), statement)
	must(t, err)
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came about that", what)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
