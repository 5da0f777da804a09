package incident

import (
	"regexp"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/redact"
)

const (
	maxError = 500 // bytes
	withheld = "(see the audit record: omit= has an expression, so the console cannot mask this error)"
)

// A masking hides in a method's errors what its audit records would hide.
type masking struct {
	audited bool // so its author has agreed that its arguments are read whole
	omit    []string
	unknown bool // omit= has names that only the program knows
}

// argument matches one name=value of a directive.
var argument = regexp.MustCompile(`(\w+)=((?:"(?:\\.|[^"\\])*"|` + "`[^`]*`" + `|\S)+)`)

func maskingOf(app *weft.App, method string) (m masking) {
	for _, info := range app.Methods() {
		for _, d := range info.Directives {
			if d.Name == "audit" && info.FullName() == method {
				m.addAudit(d.Args)
			}
		}
	}
	return m
}

func (m *masking) addAudit(args string) {
	m.audited = true
	for _, arg := range argument.FindAllStringSubmatch(args, -1) {
		if name, value := arg[1], arg[2]; strings.EqualFold(name, "omit") {
			m.omit = append(m.omit, strings.Split(value, ",")...) // quotes do not count in a name
			m.unknown = m.unknown || strings.ContainsAny(value, `{\`)
		}
	}
}

// apply returns a failed call's error and route without secrets.
func (m *masking) apply(e weft.Event, route string) (errorText, maskedRoute string) {
	redactor := redact.Redactor{Omit: redact.NewNames(m.omit...)}
	if m.audited {
		redactor.Learn(e.Args)
	} else {
		redactor.LearnShared(e.Args)
	}
	if errorText = withheld; !m.unknown {
		errorText = strings.Clone(redactor.Error(e.Err, maxError))
	}
	return errorText, redactor.Text(route, maxField)
}
