package otelweft_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestOnlyThisPackageCompilesOpenTelemetryAndOnlyItsAPI(t *testing.T) {
	const module = "github.com/weft/weft"
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"/...").Output()
	if err != nil || !strings.Contains(string(out), module+"/cmd/weft ") {
		t.Fatalf("go list: %v\n%s", err, out)
	}
	for line := range strings.Lines(string(out)) {
		pkg, deps, _ := strings.Cut(line, " ")
		banned := []string{"go.opentelemetry.io/"}
		if pkg == module+"/otelweft" {
			banned = []string{"go.opentelemetry.io/otel/sdk", "go.opentelemetry.io/otel/exporters", "github.com/prometheus/"}
		}
		for _, path := range banned {
			if strings.Contains(deps, path) {
				t.Errorf("%s depends on %s", pkg, path)
			}
		}
	}
}
