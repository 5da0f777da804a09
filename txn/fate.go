package txn

// A Fate is what has become of some writes.
type Fate uint8

// The fates.
const (
	None       Fate = iota // there were no writes, or none is decided yet
	Committed              // all took effect
	RolledBack             // none took effect
	Partial                // some transactions committed, and others rolled back
	Unknown                // a commit or a statement got no answer, so it may have taken effect
)

// MayBeVisible reports whether others may see any of the writes.
func (f Fate) MayBeVisible() bool { return f != None && f != RolledBack }

// String returns the fate in words.
func (f Fate) String() string {
	return [...]string{"none", "committed", "rolled back", "partial", "unknown"}[f]
}

// and returns the fate of two sets of writes together.
func (f Fate) and(other Fate) Fate {
	switch {
	case f == None || f == other:
		return other
	case other == None:
		return f
	case f == Unknown || other == Unknown:
		return Unknown
	default:
		return Partial
	}
}
