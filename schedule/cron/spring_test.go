package cron_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/schedule/cron"
)

type vector struct{ spec, zone, from, want string }

func springVectors(t testing.TB) []vector {
	t.Helper()
	data, err := os.ReadFile("testdata/spring.tsv")
	if err != nil {
		t.Fatal(err)
	}
	var vectors []vector
	for line := range strings.Lines(string(data)) {
		if cells := strings.Split(strings.TrimRight(line, "\r\n"), "\t"); len(cells) == 4 {
			vectors = append(vectors, vector{cells[0], cells[1], cells[2], cells[3]})
		}
	}
	return vectors[1:] // without the heading
}

func loadZone(t testing.TB, name string) *time.Location {
	t.Helper()
	zone, err := cron.LoadZone(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func parseTime(t testing.TB, text string) time.Time {
	t.Helper()
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return at
}

func TestAgreesWithSpring(t *testing.T) {
	vectors := springVectors(t)
	if len(vectors) != 954 {
		t.Fatalf("read %d cases, want 954", len(vectors))
	}
	for _, v := range vectors {
		var got []string
		switch s, err := cron.Parse(v.spec, loadZone(t, v.zone)); {
		case err == nil:
			for at := parseTime(t, v.from); len(got) < 3; {
				at = s.Next(at)
				got = append(got, at.UTC().Format(time.RFC3339))
			}
		case strings.Contains(err.Error(), "never fires"):
			got = []string{"never"}
		default:
			got = []string{"invalid"}
		}
		if strings.Join(got, ",") != v.want {
			t.Errorf("%q in %s from %s: got %s, want %s", v.spec, v.zone, v.from, got, v.want)
		}
	}
}
