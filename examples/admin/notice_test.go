package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestANoticeThatDoesNotFitIsToldTheLimit(t *testing.T) {
	t.Parallel()
	lead := start(t, t.TempDir()).as("lead")
	for want, body := range map[string]string{
		"1 to 50 characters":       `{"title":""}`,
		"at most 20000 characters": fmt.Sprintf(`{"title":"a","content":%q}`, strings.Repeat("a", 20_001)),
	} {
		if got := string(lead.do(http.MethodPost, "/notices", body).body); !strings.Contains(got, want) {
			t.Errorf("got %.200s, want it to say %q", got, want)
		}
	}
}
