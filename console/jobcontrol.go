package console

import (
	"context"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/schedule"
)

// runWait is how long an operator waits for a run, which then goes on alone.
const runWait = 3 * time.Second

var jobActions = []action{
	{name: "run", title: "Run a job now", kind: audit.ActionOther, local: true, do: onJob(runNow)},
	{name: "pause", title: "Pause a job", kind: audit.ActionUpdate, do: onJob(func(ctx context.Context, s *schedule.Scheduler, name string) (outcome, error) {
		return "paused", s.Pause(ctx, name)
	})},
	{name: "resume", title: "Resume a job", kind: audit.ActionUpdate, do: onJob(func(ctx context.Context, s *schedule.Scheduler, name string) (outcome, error) {
		return "resumed", s.Resume(ctx, name)
	})},
}

func onJob(do func(context.Context, *schedule.Scheduler, string) (outcome, error)) func(context.Context, *weft.App, target) (outcome, error) {
	return func(ctx context.Context, app *weft.App, t target) (outcome, error) {
		s, ok := weft.Lookup[*schedule.Scheduler](app, "")
		if !ok {
			return "", weft.Errorf(weft.NotFound, "there is no job %q", t.Name)
		}
		return do(ctx, s, t.Name)
	}
}

func runNow(ctx context.Context, s *schedule.Scheduler, name string) (outcome, error) {
	ctx, cancel := context.WithTimeout(ctx, runWait)
	defer cancel()
	switch r, err := s.RunNow(ctx, name); {
	case err != nil && ctx.Err() != nil:
		return "running", nil //nolint:nilerr // only the wait has ended
	case err != nil:
		return "", err
	case r.Outcome == schedule.Skipped:
		return "", weft.Errorf(weft.Conflict, "the job did not run, since its lock is busy; try again when it is free")
	case r.Outcome == schedule.Failed:
		return "", weft.Wrap(weft.Internal, "the job failed", r.Err)
	default:
		return "succeeded", nil
	}
}
