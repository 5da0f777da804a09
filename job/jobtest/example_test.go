package jobtest_test

import (
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/job"
	"github.com/weft/weft/job/jobtest"
)

func ExampleEngine() {
	var open func(*weft.App) (job.Engine, error) // connects to your engine's test server

	_ = func(t *testing.T) { // func TestEngine(t *testing.T)
		jobtest.Engine(t, open)
	}
}
