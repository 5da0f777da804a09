package weft

import (
	"regexp"
	"slices"
	"strings"
)

// A Pointcut selects methods. It is asked once for each, in weave.
//
// In the patterns of [InPackage], [OnType], [OnMethod] and [WithDirective], '*'
// stands for any text and '|' separates alternatives, as in "Get*|List*".
type Pointcut func(Info) bool

// InPackage selects by import path, as in "example.com/shop/*".
func InPackage(pattern string) Pointcut {
	match := compilePattern(pattern)
	return func(m Info) bool { return match(m.Package) }
}

// OnType selects by the receiver type's name, without its type arguments.
func OnType(pattern string) Pointcut {
	match := compilePattern(pattern)
	return func(m Info) bool {
		name, _, _ := strings.Cut(m.Type, "[")
		return match(name)
	}
}

// OnMethod selects by the generated method's name.
func OnMethod(pattern string) Pointcut {
	match := compilePattern(pattern)
	return func(m Info) bool { return match(m.Name) }
}

// WithDirective selects methods that have a directive, as in "cache|cache.*".
func WithDirective(pattern string) Pointcut {
	match := compilePattern(pattern)
	return func(m Info) bool {
		return slices.ContainsFunc(m.Directives, func(d Directive) bool { return match(d.Name) })
	}
}

// Or returns the union of p and q.
func (p Pointcut) Or(q Pointcut) Pointcut { return func(m Info) bool { return p(m) || q(m) } }

// And returns the intersection of p and q.
func (p Pointcut) And(q Pointcut) Pointcut { return func(m Info) bool { return p(m) && q(m) } }

// Not returns the negation of p.
func Not(p Pointcut) Pointcut { return func(m Info) bool { return !p(m) } }

func compilePattern(pattern string) func(string) bool {
	alternatives := strings.Split(strings.ToValidUTF8(pattern, "\uFFFD"), "|")
	for i, alternative := range alternatives {
		alternatives[i] = strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(alternative)), `\*`, ".*")
	}
	return regexp.MustCompile("^(?:" + strings.Join(alternatives, "|") + ")$").MatchString
}
