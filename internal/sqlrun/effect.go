package sqlrun

import (
	"iter"
	"strings"
)

// An Effect is what a statement may do to the data, judging by its text.
type Effect int

// The effects.
const (
	// Unknown may write, whatever the driver reports. A procedure or a function does.
	Unknown Effect = iota
	// Reads changes nothing.
	Reads
	// ChangesRows is one INSERT, UPDATE or DELETE, and has written only if it affected a row.
	ChangesRows
)

// EffectOf errs towards [Unknown]. A SELECT is a read unless it calls a function that [isPure] does not know.
func EffectOf(statement string) Effect {
	var first, previous, beforePrevious string
	for word := range words(statement) {
		switch {
		case first == "" && word == "(":
		case previous == ";":
			return Unknown
		case first == "":
			first = word
		case !isAny(first, "SELECT", "WITH", "EXPLAIN"):
		case isAny(word, "INTO", "DELETE", "MERGE"), isAny(word, "UPDATE") && !isAny(previous, "FOR", "KEY"):
			return Unknown
		// After these a name is that of a type, or of a table with its columns.
		case word == "(" && !isPure(previous) && !isAny(beforePrevious, "AS", "WITH", "RECURSIVE", ":", ")"):
			return Unknown
		}
		beforePrevious, previous = previous, word
	}
	switch {
	case isAny(first, "INSERT", "UPDATE", "DELETE"):
		return ChangesRows
	case isAny(first, "SELECT", "WITH", "EXPLAIN", "SHOW", "DESCRIBE", "DESC", "PRAGMA", "SET", "LOCK", "SAVEPOINT", "RELEASE", "ROLLBACK"):
		return Reads
	}
	return Unknown
}

func isAny(word string, keywords ...string) bool {
	for _, keyword := range keywords {
		if len(word) == len(keyword) && strings.EqualFold(word, keyword) {
			return true
		}
	}
	return false
}

// words yields the names and keywords of a statement, and each other character but blanks. It skips
// comments and strings.
func words(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for s != "" {
			n := 0
			for n < len(s) && inName(s[n]) {
				n++
			}
			switch {
			case s[0] == '\'':
				_, s, _ = strings.Cut(s[1:], "'")
			case strings.HasPrefix(s, "--"):
				_, s, _ = strings.Cut(s, "\n")
			case strings.HasPrefix(s, "/*"):
				_, s, _ = strings.Cut(s, "*/")
			case s[0] <= ' ':
				s = s[1:]
			default:
				if n = max(n, 1); !yield(s[:n]) {
					return
				}
				s = s[n:]
			}
		}
	}
}

func inName(c byte) bool {
	return c|0x20-'a' < 26 || c-'0' < 10 || c >= 0x80 || strings.IndexByte("_.\"`", c) >= 0
}

// Savepoint reads a statement that sets a savepoint, or rolls back to one. The name is
// empty for any other.
func Savepoint(statement string) (name string, rollback bool) {
	for word := range words(statement) {
		switch {
		case name == "" && !isAny(word, "SAVEPOINT", "ROLLBACK"):
			return "", false
		case word != ";":
			name, rollback = strings.ToLower(word), rollback || isAny(word, "ROLLBACK")
		}
	}
	return name, rollback
}

// IsCopyIn reports whether a statement is PostgreSQL's COPY FROM STDIN.
func IsCopyIn(statement string) bool {
	first := true
	for word := range words(statement) {
		if first && !isAny(word, "COPY") || isAny(word, "STDIN") {
			return !first
		}
		first = false
	}
	return false
}
