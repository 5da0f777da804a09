package weft

import (
	"maps"
	"slices"
	"strings"
)

// Info describes a woven method.
type Info struct {
	Package string // import path
	Type    string // with its type arguments, if it is generic
	Name    string // the generated method's, as "Get"
	// Result is the name of the method's one result besides the error. It is empty if there is no
	// such named result.
	Result string
	// Directives are those that apply to the method. While it is being woven,
	// they are those up to the one whose aspect is running.
	Directives []Directive
	// Chain is the advice in run order. Only [App.Methods] fills it in.
	Chain []Step

	instance instance
}

// A Directive is one //weft: line.
type Directive struct {
	Name  string // as "cache.evict"
	Args  string // as written
	Stage Stage  // what its aspect declares
}

// String returns the directive as written, without the prefix.
func (d Directive) String() string { return strings.TrimSpace(d.Name + " " + d.Args) }

// A Step is one piece of advice in a chain.
type Step struct {
	Name    string // the directive's or the advisor's
	Args    string // the directive's
	Stage   Stage
	Advisor bool
}

// String returns the short name, as "Users.Get".
func (i Info) String() string { return i.Type + "." + i.Name }

// FullName returns the name that no other method has, as
// "example.com/shop/users.Users.Get".
func (i Info) FullName() string { return i.Package + "." + i.String() }

// OwnName returns a default name for the state that an aspect keeps for this method of
// this value. It is [Info.Qualify] of [Info.FullName].
func (i Info) OwnName() string { return i.Qualify(i.FullName()) }

// Qualify keeps a name apart from the same name on the type's other values. It returns name,
// followed by ":" and [Info.InstanceName] if there is one. An empty name stays empty.
func (i Info) Qualify(name string) string {
	if name == "" || i.instance.name == "" {
		return name
	}
	return name + ":" + i.instance.name
}

// Instance tells apart values of one type, which may stand for different data.
// It is the name given by [WithInstance]; or "" while this is the only unnamed value
// of the type that the App has woven; or else a label that no other value has, in any
// process. So it changes when weave succeeds, and again when a second value is woven.
func (i Info) Instance() string { return i.instance.label() }

// InstanceName returns the name given by [WithInstance], or "". Unlike [Info.Instance], it is
// the same on every node, which guards such as limits need.
func (i Info) InstanceName() string { return i.instance.name }

// Methods describes the methods woven so far, sorted by full name.
func (a *App) Methods() []Info {
	a.mu.RLock()
	defer a.mu.RUnlock()
	var methods []Info
	for _, name := range slices.Sorted(maps.Keys(a.methods)) {
		info := a.methods[name]
		info.Directives, info.Chain = slices.Clone(info.Directives), slices.Clone(info.Chain)
		methods = append(methods, info)
	}
	return methods
}
