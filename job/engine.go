package job

import (
	"context"
	"time"
)

// An Engine stores the jobs of one App, and hands them to its nodes. It is for authors of
// engines, and package jobtest checks an implementation. Its methods are safe for concurrent use.
type Engine interface {
	// Start comes before all other calls, and is repeated until it succeeds. If the server
	// cannot be reached, its error has the code Unavailable.
	Start(context.Context) error
	Close() error

	// Put stores jobs. It skips one without a Key whose ID it has seen in the last hour, and one
	// whose Key belongs to a job that has not begun.
	Put(context.Context, []Message) error
	// Cancel ends all jobs that have the key. One that is running is not tried again.
	Cancel(ctx context.Context, key string) error
	// Stamp raises the key's number to at least n, and returns it. That is kept for a week.
	Stamp(ctx context.Context, key string, n int64) (int64, error)

	// Work runs jobs until stop, which takes no more and waits for those that are running. A job
	// whose node has died is run again within two minutes. That counts as an attempt.
	Work(Plan) (stop func(context.Context) error, err error)

	// Queues describes every queue that has jobs. It may include empty ones.
	Queues(context.Context) ([]Queue, error)
	// List returns a queue's jobs: the latest if they have failed, and else the next.
	List(ctx context.Context, queue string, state State, limit int) ([]Stored, error)
	// Retry makes a failed job ready, with no attempts counted. Remove cancels a job in any
	// state. Both report false if there is no such job.
	Retry(ctx context.Context, queue, ref string) (bool, error)
	Remove(ctx context.Context, queue, ref string) (bool, error)
}

// A Message is a job as an [Engine] gets it.
type Message struct {
	ID, Name, Queue string
	Key             string    // letters and digits; empty unless the job is unique
	Due             time.Time // zero for now
	Attempts        int       // for an engine's own tools; a [Result] decides
	Payload         []byte    // a JSON object, which must come back with equal values
}

// A Plan is the work of one node.
type Plan struct {
	Queues map[string]int // how many of each one's jobs run at once
	Names  []string       // an engine may leave other jobs to other nodes
	// Run makes an attempt. The first has the number 1.
	Run func(ctx context.Context, name string, payload []byte, attempt int) Result
}

// A Result says what an [Engine] is to do with a job after an attempt.
type Result struct {
	Next  Step
	After time.Duration
	Error string // without secrets
}

// A Step is what an [Engine] does next with a job.
type Step int

// The steps.
const (
	Finish   Step = iota // it has succeeded
	Repeat               // try again After
	Postpone             // the same, and do not count this attempt
	GiveUp               // keep it as failed
)

// A State is where a job is.
type State string

// The states of a job that has not succeeded.
const (
	Ready   State = "ready"   // it waits for a worker
	Delayed State = "delayed" // it waits for its time, or for its next attempt
	Running State = "running"
	Failed  State = "failed" // it waits for a person
)

// States returns all states, in the order of a job's life.
func States() []State { return []State{Delayed, Ready, Running, Failed} }

// A Queue describes the jobs of one queue, over all nodes.
type Queue struct {
	Name string
	Jobs map[State]int64
	// Age is how long the oldest ready job has waited.
	Age time.Duration
}

// Stored is a job as an [Engine] lists it.
type Stored struct {
	Ref      string // the engine's own name for it
	Name     string
	Payload  []byte
	Attempts int       // so far
	Time     time.Time // when it is due, or has failed; it may be zero
	Error    string    // of the last attempt
}
