package main

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weft/weft/examples/admin/province"
	"github.com/weft/weft/integration/servers/servertest"
)

func TestServesEveryProvince(t *testing.T) {
	t.Parallel()
	data := filepath.Join(t.TempDir(), "数据 #1?%")
	n := start(t, data)

	provinces := get[[]province.Province](n.as(""), "/provinces", http.StatusOK)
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
	n := start(t, data)
	get[[]province.Province](n.as(""), "/provinces", http.StatusOK)
	execSQL(t, data, "UPDATE province SET english = 'Peking' WHERE code = '110000'")
	if got := get[[]province.Province](n.as(""), "/provinces", http.StatusOK)[0].English; got != "Beijing" {
		t.Errorf("got %s, want the cached name", got)
	}
	n.stop()

	n = start(t, data)
	if got := get[[]province.Province](n.as(""), "/provinces", http.StatusOK)[0].English; got != "Peking" {
		t.Errorf("after a restart got %s, want the stored name", got)
	}
}

func TestDatabaseFailureIsHiddenAndNotCached(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	n := start(t, data)
	execSQL(t, data, "ALTER TABLE province RENAME TO away")
	get[[]province.Province](n.as(""), "/provinces", http.StatusInternalServerError)
	execSQL(t, data, "ALTER TABLE away RENAME TO province")
	get[[]province.Province](n.as(""), "/provinces", http.StatusOK)
}

func TestServesAProvincesAreas(t *testing.T) {
	t.Parallel()
	anyone := start(t, t.TempDir()).as("")
	for code, want := range map[string]int{"110000": 16, "330000": 11} {
		if got := get[[]province.Area](anyone, "/provinces/"+code+"/areas", http.StatusOK); len(got) != want || got[0].Code[:2] != code[:2] {
			t.Errorf("%s has %v, want %d areas of its own", code, got, want)
		}
	}
	get[[]province.Area](anyone, "/provinces/990000/areas", http.StatusNotFound)
}

func TestSharesEnvelopesWithTheGateway(t *testing.T) {
	t.Parallel()
	redis := servertest.Redis(t)
	do := func(command ...string) string {
		t.Helper()
		reply, err := redis.Do(command...)
		must(t, err)
		return reply
	}
	anyone := start(t, t.TempDir(), "-redis", redis.URL()).as("")
	areas := func() []province.Area { return get[[]province.Area](anyone, "/provinces/330000/areas", http.StatusOK) }

	// Its own envelopes.
	provinces, stored := get[[]province.Province](anyone, "/provinces", http.StatusOK), areas()
	wantEnvelope(t, do("GET", "gateway:provinces"), provinces)
	wantEnvelope(t, do("GET", "gateway:areas:330000"), stored)

	// The gateway's successes are hits.
	do("SET", "gateway:provinces", `{"resultCode":"200","resultMsg":"ok","errorMsg":null,"data":[{"code":"1","kind":"甲"}]}`)
	if got := get[[]province.Province](anyone, "/provinces", http.StatusOK); !slices.Equal(got, []province.Province{{Code: "1", Kind: "甲"}}) {
		t.Errorf("got %v, want the gateway's provinces", got)
	}
	do("SET", "gateway:areas:330000", `{"resultCode":200,"data":[{"code":"2","name":"乙"}]}`)
	if got := areas(); !slices.Equal(got, []province.Area{{Code: "2", Name: "乙"}}) {
		t.Errorf("got %v, want the gateway's areas", got)
	}

	// Anything else is a miss, and is replaced.
	for _, content := range []string{
		`{"resultCode":"500","errorMsg":"系统繁忙","data":[]}`, `{"resultCode":"200","data":null}`,
		`{"resultCode":"200","data":{"code":"3"}}`, "\xac\xed\x00\x05",
	} {
		do("SET", "gateway:areas:330000", content)
		if got := areas(); !slices.Equal(got, stored) {
			t.Errorf("over %q got %v, want the database's areas", content, got)
		}
		wantEnvelope(t, do("GET", "gateway:areas:330000"), stored)
	}

	get[[]province.Area](anyone, "/provinces/990000/areas", http.StatusNotFound)
	if got := do("GET", "gateway:areas:990000"); got != "" {
		t.Errorf("a failure is stored as %s", got)
	}
}

func wantEnvelope[T any](t *testing.T, got string, data []T) {
	t.Helper()
	encoded, err := json.Marshal(data)
	must(t, err)
	if want := `{"resultCode":200,"resultMsg":"success","errorMsg":"","data":` + string(encoded) + `}`; got != want {
		t.Errorf("Redis has %s, want %s", got, want)
	}
}
