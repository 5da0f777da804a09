package async

import (
	"errors"

	"github.com/weft/weft"
)

const busyMessage = "the service is busy"

var (
	// ErrFull is the result of a task that its executor had no room for.
	ErrFull error = &weft.Error{Code: weft.Unavailable, Message: busyMessage}
	// ErrRolledBack is the result of a task whose transaction did not commit.
	ErrRolledBack = errors.New("async: the task did not run, since its transaction was rolled back")
	// ErrWaitInTransaction is returned for a wait that could never end.
	ErrWaitInTransaction = errors.New("async: the task starts after this transaction has committed; wait for it outside")
)

// ErrDropped is in the error of [weft.App.Stop] if tasks never ran, because they were delayed
// past it or came too late. Their futures have [weft.ErrStopped].
var ErrDropped = errors.New("tasks were dropped before they ran")
