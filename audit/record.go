package audit

import (
	"net/netip"
	"strconv"
	"time"
)

// The most bytes that a [Record]'s text holds.
const (
	MaxText = 512  // in each field but Args, Result and Error
	MaxData = 8192 // in each of Args, Result and Error
)

// A Record is one entry of the trail. As a [Sink] gets it, its text is valid
// UTF-8 without NUL, and within [MaxText] or [MaxData].
type Record struct {
	ID       ID
	Kind     Kind
	Time     time.Time     // when the call began, in UTC, to the microsecond
	Duration time.Duration // of the call, without the wait for an enclosing commit

	Title    string
	Action   Action
	Operator Operator
	Method   string // as "example.com/shop/users.Users.Rename", or a route's pattern

	User       string // the id; empty if nobody was logged in
	UserName   string // for a login event, the name that was given
	Department string
	Tenant     string

	HTTPMethod string
	Path       string     // with the query, if any, less its secrets
	Addr       netip.Addr // the zero Addr if unknown
	Location   string
	UserAgent  string
	RequestID  string

	Args   string // JSON, or empty
	Result string // JSON, or empty
	Status Status
	Error  string // empty on success
}

// A Kind tells operations from login events.
type Kind uint8

// The kinds. A failed login is a [KindLogin] with [StatusFailure].
const (
	KindOperation Kind = iota
	KindLogin
	KindLogout
)

// An Action is what an operation does.
type Action uint8

// The actions, with the numbers of RuoYi's business types.
const (
	ActionOther Action = iota
	ActionInsert
	ActionUpdate
	ActionDelete
	ActionGrant
	ActionExport
	ActionImport
	ActionForce // a forced logout
	ActionGenCode
	ActionClean
)

// An Operator is the sort of client that an operation serves.
type Operator uint8

// The operators, with RuoYi's numbers.
const (
	OperatorOther Operator = iota
	OperatorManage
	OperatorMobile
)

// A Status says how a call ended.
type Status uint8

// The statuses, with RuoYi's numbers.
const (
	StatusSuccess Status = iota
	StatusFailure
)

func (k Kind) String() string { return nameOf(k, "operation", "login", "logout") }

func (a Action) String() string {
	return nameOf(a, "other", "insert", "update", "delete", "grant", "export", "import", "force", "gencode", "clean")
}

func (o Operator) String() string { return nameOf(o, "other", "manage", "mobile") }

func (s Status) String() string { return nameOf(s, "success", "failure") }

func nameOf[T ~uint8](value T, names ...string) string {
	if int(value) < len(names) {
		return names[value]
	}
	return strconv.Itoa(int(value))
}
