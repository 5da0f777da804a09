package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/lock"
)

// Stage is outermost: a scheduled run passes through all the method's advice.
const Stage = weft.StageLaunch

// Options are the arguments of //weft:schedule. See [Timing] for the times. They
// are pointers, so that one left unset in configuration is not taken as left out.
type Options struct {
	_       struct{} `weft:",repeatable"`
	Cron    *Spec
	Zone    Zone
	Rate    *time.Duration
	Delay   *time.Duration
	Initial *time.Duration
	// Name is the job's, and is followed by ":" and any [weft.WithInstance]. It defaults
	// to the method's full name, as "example.com/shop/users.Users.Purge". A method's
	// directives that have one name are the timings of one job.
	Name string
	// System makes the caller [weft.AsSystem]. By default a run has none, and
	// permission checks and data scopes refuse it.
	System bool
	Missed Missed
}

// Aspect is //weft:schedule. The method takes only a context.
func Aspect[A ~struct{}, R any](m *weft.Method[A, R], o Options) error {
	j, err := addTiming((*weft.Site)(m), o)
	if j != nil {
		m.OnWoven(func(_ weft.Info, chain weft.Func[A, R]) error {
			j.call = func(ctx context.Context) error {
				_, err := chain(ctx, A{})
				return err
			}
			return j.checkWoven()
		})
	}
	return err
}

func (o Options) trigger() (*trigger, error) {
	var none time.Duration
	t := Timing{*cmp.Or(o.Cron, new(Spec)), o.Zone, *cmp.Or(o.Rate, &none), *cmp.Or(o.Delay, &none), *cmp.Or(o.Initial, &none)}
	switch {
	case o.Cron != nil && t.Cron == "":
		return nil, errors.New(`cron is empty; give an expression, or "-" to disable it`)
	case o.Rate != nil && t.Rate == 0:
		return nil, fmt.Errorf("rate is 0s; give at least %v", minPeriod)
	case o.Delay != nil && t.Delay == 0:
		return nil, fmt.Errorf("delay is 0s; give at least %v", minPeriod)
	case o.Initial != nil && t == Timing{}:
		t.Initial = minPeriod // once, at once
	}
	return newTrigger(t)
}

//go:noinline
func (j *job) checkWoven() error {
	if err := j.checkMissed(bool(*j.locked)); err != nil {
		return fmt.Errorf("weft: %s: schedule: %w", j.method, err)
	}
	return nil
}

// methodJobs are those of the method that is being woven.
type methodJobs []*job

// addTiming adds a directive to its job, which it returns if that is new. The job
// is scheduled once the whole value is woven.
func addTiming(site *weft.Site, o Options) (*job, error) {
	s, schedulerErr := Of(site.App())
	t, err := o.trigger()
	if err := errors.Join(schedulerErr, err); err != nil {
		return nil, err
	}
	info, jobs, locked := site.Info(), weft.SiteState[methodJobs](site), weft.SiteState[lock.Locked](site)
	name := info.Qualify(cmp.Or(o.Name, info.FullName()))
	if i := slices.IndexFunc(*jobs, func(j *job) bool { return j.name == name }); i >= 0 {
		j := (*jobs)[i]
		if j.system != o.System || j.missed != o.Missed {
			return nil, fmt.Errorf("the timings of job %q differ in system or missed; make them agree, or give each a name", name)
		}
		j.triggers = append(j.triggers, t)
		return nil, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.admitLocked(name); err != nil {
		return nil, err
	}
	s.claimed[name] = true
	j := &job{scheduler: s, name: name, method: info.FullName(), instance: info.InstanceName(), system: o.System, missed: o.Missed, locked: locked, triggers: []*trigger{t}}
	*jobs = append(*jobs, j)
	site.OnDone(func(woven bool) {
		if woven {
			_ = s.add(j, bool(*locked)) // the name is claimed, so this fails only if the App has stopped since
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.claimed, name)
	})
	return j, nil
}
