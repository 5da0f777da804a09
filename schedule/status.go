package schedule

import "time"

// Status describes a job.
type Status struct {
	Name string
	// Method is the full name of the method, or "" for a plain [Job].
	Method string
	// Instance is the name that the method's value got from [weft.WithInstance], or "".
	Instance string
	Timings  []Timing
	// Fleet is true if each tick runs on one node only.
	Fleet bool
	// Paused is true if its ticks are skipped. [Scheduler.Jobs] gives this, and the runs of
	// other nodes, as of the last tick. [Scheduler.Job] reads them from the store.
	Paused bool
	// Running is true if the job is running on this node.
	Running bool
	// Next is zero if no tick is planned. It is set anew when a run ends.
	Next time.Time
	// Runs and Pauses are the last 20, the latest first. They are those of all nodes if the App
	// has a shared store or a datasource.
	Runs   []Run
	Pauses []Pause
	// LastSuccess is when a run last ended well, or zero.
	LastSuccess time.Time
}

// A Pause records that a job was paused or resumed.
type Pause struct {
	Time   time.Time
	Paused bool
	By     string // the caller's name
}

// An Outcome says how a run went.
type Outcome string

// The outcomes.
const (
	Succeeded Outcome = "succeeded"
	Failed    Outcome = "failed"  // by an error, a panic, or a store that is down
	Skipped   Outcome = "skipped" // its lock was busy, or [Scheduler.RunNow] was running it
)

// A Run is one attempt to run a job.
type Run struct {
	Began   time.Time
	Took    time.Duration
	Outcome Outcome
	Err     error // only its text, if it is from another process
	Manual  bool  // by [Scheduler.RunNow]
	// Tick is as [TickFrom] gives it.
	Tick time.Time
	Node string // its host and process
	By   string // the name of the caller of [Scheduler.RunNow]
}
