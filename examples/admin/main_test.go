package main

import (
	"bufio"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/weft/weft/examples/admin/database"
	"github.com/weft/weft/examples/admin/province"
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

func command(t *testing.T, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, os.Args[0], args...)
	cmd.Env = append(os.Environ(), asService+"=1")
	return cmd
}

// start runs the service. stop sends it SIGTERM and expects a clean exit.
func start(t *testing.T, data string) (url string, stop func()) {
	t.Helper()
	cmd := command(t, "-addr", "127.0.0.1:0", "-data", data)
	cmd.Stderr = t.Output()
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // if the test ends before stop
	line, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	return strings.TrimSpace(strings.TrimPrefix(line, "listening on ")), func() {
		t.Helper()
		must(t, cmd.Process.Signal(syscall.SIGTERM))
		must(t, cmd.Wait())
	}
}

func getProvinces(t *testing.T, url string, wantCode int) []province.Province {
	t.Helper()
	client := http.Client{Timeout: 10 * time.Second}
	resp, err := client.Get(url + "/provinces")
	must(t, err)
	defer resp.Body.Close()
	var body struct {
		Code int
		Msg  string
		Data []province.Province
	}
	must(t, json.NewDecoder(resp.Body).Decode(&body))
	if resp.StatusCode != wantCode || body.Code != wantCode || body.Msg == "" || strings.Contains(body.Msg, "SQL") {
		t.Fatalf("got status %d and %+v, want code %d", resp.StatusCode, body, wantCode)
	}
	return body.Data
}

func execSQL(t *testing.T, data, statement string) {
	t.Helper()
	db, err := database.Open(t.Context(), data)
	must(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), statement)
	must(t, err)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestServesEveryProvince(t *testing.T) {
	t.Parallel()
	data := filepath.Join(t.TempDir(), "数据 #1?%")
	url, stop := start(t, data)
	defer stop()

	provinces := getProvinces(t, url, http.StatusOK)
	kinds := map[string]int{}
	for _, p := range provinces {
		kinds[p.Kind]++
	}
	want := map[string]int{"province": 23, "autonomous region": 5, "municipality": 4, "special administrative region": 2}
	if !maps.Equal(kinds, want) {
		t.Fatalf("got %v, want %v", kinds, want)
	}
	if want := (province.Province{Code: "110000", Name: "北京市", English: "Beijing", Kind: "municipality"}); provinces[0] != want {
		t.Errorf("the first is %v, want %v", provinces[0], want)
	}
	_, err := os.Stat(filepath.Join(data, "admin.db"))
	must(t, err)
}

func TestProvincesAreCachedUntilRestart(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	url, stop := start(t, data)
	getProvinces(t, url, http.StatusOK)
	execSQL(t, data, "UPDATE province SET english = 'Peking' WHERE code = '110000'")
	if got := getProvinces(t, url, http.StatusOK)[0].English; got != "Beijing" {
		t.Errorf("got %s, want the cached name", got)
	}
	stop()

	url, stop = start(t, data)
	defer stop()
	if got := getProvinces(t, url, http.StatusOK)[0].English; got != "Peking" {
		t.Errorf("after a restart got %s, want the stored name", got)
	}
}

func TestDatabaseFailureIsHiddenAndNotCached(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	url, stop := start(t, data)
	defer stop()
	execSQL(t, data, "ALTER TABLE province RENAME TO away")
	getProvinces(t, url, http.StatusInternalServerError)
	execSQL(t, data, "ALTER TABLE away RENAME TO province")
	getProvinces(t, url, http.StatusOK)
}

func TestBadStartNamesTheMend(t *testing.T) {
	t.Parallel()
	newer := t.TempDir()
	execSQL(t, newer, "PRAGMA user_version = 1000")
	for want, args := range map[string][]string{
		"another address with -addr":  {"-addr", "127.0.0.1", "-data", t.TempDir()},
		"the schema has version 1000": {"-addr", "127.0.0.1:0", "-data", newer},
		"unexpected argument":         {"serve"},
	} {
		if out, err := command(t, args...).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("admin %v: got %v and %q, want a failure with %q", args, err, out, want)
		}
	}
}
