package lock

import "github.com/weft/weft"

// plainSeries stands for all locks of the plain API, whose names may be any.
const plainSeries = "(plain API)"

type attempts struct{ acquired, busy, failed, lost *weft.Counter }

// attemptsOf counts under a lock's fixed name, or else its method's.
func attemptsOf(app *weft.App, name string) attempts {
	ended := func(how string) *weft.Counter {
		return app.Counter(weft.Series{Metric: "lock.attempts", Of: name, Case: how})
	}
	return attempts{ended("acquired"), ended("busy"), ended("failed"), ended("lost")}
}
