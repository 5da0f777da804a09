package receipts

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/weft/weft/audit"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/txn"
)

// A step is where a node is killed.
type step string

const (
	beforeCommit   step = "before the commit"
	afterCommit    step = "before the eviction"
	beforeDelivery step = "before the delivery"
	beforeMark     step = "before the mark"
	afterInner     step = "after an inner commit"
	besideOpen     step = "after a commit beside an open transaction"
)

// An order tells the child what to do.
type order struct {
	Name, Dir, DSN, Redis string
	Kind                  servers.Kind
	Step                  step
}

const orderVariable = "WEFT_TEST_ORDER"

func die() {
	self, _ := os.FindProcess(os.Getpid()) // which never fails
	_ = self.Kill()
	select {}
}

func (s step) method(n node) func(context.Context, string, int, work) (payment, error) {
	switch s {
	case afterInner:
		return n.PayInside
	case besideOpen:
		return n.PayAside
	}
	return n.Pay
}

// TestChild is the node that is killed.
func TestChild(t *testing.T) {
	var o order
	if json.Unmarshal([]byte(os.Getenv(orderVariable)), &o) != nil {
		return
	}
	dieAt := func(steps ...step) {
		if slices.Contains(steps, o.Step) {
			die()
		}
	}
	pool := must(sql.Open(o.Kind.Driver(), o.DSN))
	s := settings{
		name: o.Name, dir: o.Dir, source: datasource.Source{Name: "main", DB: pool}, auditPool: pool, dialect: o.Kind.Dialect(), logger: slog.Default(),
		beforeWrite: func([]audit.Record) error { dieAt(beforeDelivery); return nil },
		afterWrite:  func() { dieAt(beforeMark) },
	}
	onRedis(o.Redis)(&s)
	_, err := o.Step.method(must(newNode(s)))(ann, "t1", 250, func(ctx context.Context) error {
		dieAt(beforeCommit, afterInner, besideOpen)
		_, writes := txn.Watch(ctx)
		writes.First(true, func(context.Context, txn.Fate, bool) { dieAt(afterCommit) })
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	select {}
}

// kill has a process pay 250 and die at the step. Its disk is never seen again.
func (w *world) kill(at step) {
	child := exec.CommandContext(w.Context(), os.Args[0], "-test.run=^TestChild$", "-test.timeout=1m")
	o := order{w.name, w.TempDir(), w.db.DSN, shared.Redis(w).URL(), w.db.Kind, at}
	child.Env = append(os.Environ(), orderVariable+"="+string(must(json.Marshal(o))))
	if out, err := child.CombinedOutput(); child.ProcessState == nil || child.ProcessState.Exited() {
		w.Fatalf("the child was not killed: %v\n%s", err, out)
	}
}

func TestAKillAtAnyStepLeavesOnePaymentOneRecordAndNoOldValue(t *testing.T) {
	t.Parallel()
	for _, at := range []step{beforeCommit, afterCommit, beforeDelivery, beforeMark} {
		t.Run(string(at), func(t *testing.T) {
			eachSQL(t, func(w *world) {
				other := w.node(w.redis())
				w.seesBalance(other, 0)
				w.kill(at)
				if at != beforeCommit { // the other node acts by itself
					w.seesBalance(other, 250)
					w.eventually("the record is delivered", func() bool { return w.records("t1", audit.StatusSuccess) > 0 })
				}
				w.eventually("the server has ended the dead node's transaction", func() bool {
					_, err := other.Pay(ann, "t1", 250, nil)
					return !errors.Is(err, dedupe.ErrInProgress)
				})
				w.gives(250)(other.Pay(ann, "t1", 250, nil))
				w.gives(250)(w.node().Pay(ann, "t1", 250, nil))
				w.seesBalance(other, 250)
				w.once(other, "t1")
			})
		})
	}
}

func TestARetryRightAfterAKillGetsTheResult(t *testing.T) {
	eachSQL(t, func(w *world) {
		other := w.node(w.redis())
		w.kill(afterCommit) // which leaves the store a running record
		w.gives(250)(other.Pay(ann, "t1", 250, nil))
		w.fails(dedupe.ErrKeyReused)(other.Pay(ann, "t1", 251, nil))
		w.once(other, "t1")
	})
}

func TestAKillAfterAnInnerCommitBlocksTheRetry(t *testing.T) {
	t.Parallel()
	for at, kinds := range map[step][]servers.Kind{afterInner: nil, besideOpen: networked} {
		t.Run(string(at), func(t *testing.T) {
			eachSQL(t, func(w *world) {
				other := w.node(w.redis())
				w.seesBalance(other, 0)
				w.kill(at)
				w.fails(dedupe.ErrDuplicate)(at.method(other)(ann, "t1", 250, nil))
				w.seesBalance(other, 250)
				w.flush(other)
				w.fails(dedupe.ErrDuplicate)(at.method(w.node())(ann, "t1", 250, nil))
				w.once(other, "t1")
			}, kinds...)
		})
	}
}
