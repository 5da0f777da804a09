package main

import (
	"testing"
	"time"

	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
)

func TestGuaranteesOutlastAKillAFailoverAndADatabaseRestart(t *testing.T) {
	// A server that is not installed skips this test as it does the others.
	servertest.Redis(t)
	servertest.Start(t, servers.Postgres)
	// Seeds 2 and 3 have the SQL store and Redis.
	if err := drill(t.Context(), settings{seeds: "2-3", parallel: 2, time: 10 * time.Second, example: "../../examples/admin"}, t.Output()); err != nil {
		t.Fatal(err)
	}
}
