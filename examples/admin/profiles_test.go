package main

import (
	"net/http"
	"testing"
)

func TestProfilesAreForThoseWhoMayActInTheConsole(t *testing.T) {
	t.Parallel()
	n := start(t, t.TempDir())
	for name, want := range map[string]int{"": http.StatusForbidden, "auditor": http.StatusForbidden, "admin": http.StatusOK} {
		if got := n.as(name).do(http.MethodGet, "/debug/goroutine", "").status; got != want {
			t.Errorf("%q got status %d, want %d", name, got, want)
		}
	}
}
