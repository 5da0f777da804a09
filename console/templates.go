package console

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"html/template"
	"io/fs"
	"maps"
	"net/url"
	"strings"
	"time"

	"github.com/weft/weft/console/internal/incident"
	"github.com/weft/weft/console/internal/lang"
)

//go:embed assets/*.html
var assets embed.FS

func parseTemplates(l *lang.Language, zone *time.Location) (*template.Template, error) {
	var source strings.Builder
	names, _ := fs.Glob(assets, "assets/*.html") // the pattern is valid
	for _, name := range names {
		text, _ := assets.ReadFile(name) // it is embedded
		source.Write(text)
	}
	return template.New("").Funcs(template.FuncMap{
		"style":   func() template.CSS { return template.CSS(style) },
		"lang":    func() string { return l.Tag },
		"t":       func(word any) string { return l.Text(fmt.Sprint(word)) },
		"message": l.Message,
		"percent": percent,
		"count":   func(n any) string { return commas(fmt.Sprint(n)) },
		"names":   func(typed string, option fmt.Stringer) bool { return isName(typed, option.String()) },
		"lower":   func(typed string) string { return fold(strings.TrimSpace(typed)) },
		"when":    func(t time.Time) string { return t.In(zone).Format(time.DateTime) },
		"offset":  func(t time.Time) string { return t.In(zone).Format("UTC-07:00") },
		"away":    func(t time.Time) string { return away(l, time.Until(t).Round(time.Second)) },
		"indent":  indent,
	}).Parse(l.Template(source.String()))
}

func away(l *lang.Language, d time.Duration) string {
	number, unit, _ := strings.Cut(spanOf(d.Abs()).String(), " ")
	switch {
	case d > 0:
		return fmt.Sprintf(l.Text("in %s"), number+" "+l.Text(unit))
	case d < 0:
		return fmt.Sprintf(l.Text("%s ago"), number+" "+l.Text(unit))
	default:
		return l.Text("now")
	}
}

func indent(text string) string {
	var indented bytes.Buffer
	if json.Indent(&indented, []byte(text), "", "  ") != nil || indented.Len() > maxInput {
		return text
	}
	return indented.String()
}

// A frame is what a template gets.
type frame struct {
	App, Node, Operator string
	Root                string // what goes before a link in the menu
	Now                 time.Time
	Pages               []page
	Page                page
	Query               url.Values
	Covered             coverage
	MayAct, Confined    bool
	Notice, Error       string
	ActedOn             string // the node that gave the notice
	Data                any    // of the page's own type

	language *lang.Language
}

// InFleet reports whether there are other nodes.
func (f frame) InFleet() bool { return len(f.Covered.Nodes) > 1 }

// ScopeLabel says whose figures the page has.
func (f frame) ScopeLabel() string {
	label := f.language.Text(f.Page.Scope.Label)
	switch only := f.Covered.Only(); {
	case f.Page.report == nil:
		return label
	case f.Confined || f.Data == nil:
		return ""
	case !f.InFleet():
		return fmt.Sprintf(label, f.language.Text("this node"))
	case only != "":
		return fmt.Sprintf(label, only)
	default:
		return fmt.Sprintf(label, f.language.Text("the sum of the nodes"))
	}
}

// Calls returns what the table of calls needs.
func (f frame) Calls(calls []incident.Call) any {
	return struct {
		Calls   []incident.Call
		InFleet bool
	}{calls, f.InFleet()}
}

// KeptNode is the node= of a link to another page.
func (f frame) KeptNode() string {
	if f.Page.report == nil && !f.Confined { // the choice outlasts a page that has no use for it
		return typed(f.Query, "node")
	}
	return f.Covered.Chosen
}

// Link returns the address of a page with this one's query, in which the field
// that follows, if one does, has the value after it.
func (f frame) Link(name string, change ...any) string {
	query := url.Values{}
	maps.Copy(query, f.Query)
	query.Del("confirm")
	if len(change) == 2 {
		query.Set(fmt.Sprint(change[0]), fmt.Sprint(change[1]))
	}
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	return (&url.URL{Path: name, RawQuery: query.Encode()}).String()
}
