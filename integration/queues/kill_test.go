package queues

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/job"
	"github.com/weft/weft/txn"
)

// An order tells the child where to die.
type order struct {
	place
	Step string
}

const orderVariable = "WEFT_TEST_ORDER"

// TestChild is the node that is killed.
func TestChild(t *testing.T) {
	var o order
	if json.Unmarshal([]byte(os.Getenv(orderVariable)), &o) != nil {
		return
	}
	dieAt := func(step string) {
		if step == o.Step {
			self, _ := os.FindProcess(os.Getpid()) // which never fails
			_ = self.Kill()
			select {}
		}
	}
	var options []weft.Option
	if o.Step == "after the delivery" {
		options = append(options, job.WithoutWorkers())
	}
	n := o.start(slog.Default(), func(ctx context.Context, step string) error {
		if dieAt(step); step == "placed" {
			_, writes := txn.Watch(ctx)
			writes.First(true, func(context.Context, txn.Fate, bool) { dieAt("after the commit") })
		}
		return nil
	}, options...)
	if err := n.Place(ann, "a"); err != nil {
		t.Fatal(err)
	}
	select {}
}

// asynq has its default lease here, so this takes about a minute.
func TestAKillAtAnyStepLeavesOneEffectForEachOrder(t *testing.T) {
	t.Parallel()
	for _, step := range []string{"placed", "after the commit", "after the delivery", "confirmed", "after the run"} {
		t.Run(step, func(t *testing.T) {
			each(t, func(w *world) {
				w.Lease = 3 * time.Second
				child := exec.CommandContext(w.Context(), os.Args[0], "-test.run=^TestChild$", "-test.timeout=2m")
				child.Env = append(os.Environ(), orderVariable+"="+string(must(json.Marshal(order{w.place, step}))))
				if out, err := child.CombinedOutput(); child.ProcessState == nil || child.ProcessState.Exited() {
					w.Fatalf("the child was not killed: %v\n%s", err, out)
				}
				survivor, want := w.node(nil), 1
				if step == "placed" {
					want = 0
				}
				w.confirmed(survivor, want)
				equal(w, w.effects("placed"), want)
			})
		})
	}
}
