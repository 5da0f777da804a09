// Package gen turns the directives of packages into Go source. It reads files
// and runs the go command, but writes nothing.
package gen

import (
	"context"
	"go/token"
)

// Config says what to generate.
type Config struct {
	// Dir is the directory that Patterns are relative to; "" is the current one.
	Dir string
	// Patterns name packages as the go command does; none means ".".
	Patterns []string
	// Builtins are the import paths of the aspect packages that need no import.
	Builtins []string
	// Overlay replaces the contents of files, by absolute path.
	Overlay map[string][]byte
	// Validators check literal arguments. The key is the qualified name of an
	// option field's type, such as "example.com/schedule.Cron".
	Validators map[string]func(literal string) error
}

// Package is the outcome for one directory.
type Package struct {
	// Dir is the absolute directory.
	Dir string
	// Files are the contents of the generated files, by base name.
	Files map[string][]byte
	// Obsolete are the base names of generated files that must be removed.
	Obsolete []string
	// Methods are the advised methods, ordered by type and name.
	Methods []Method
}

// Method is an advised method.
type Method struct {
	Type string         // "Users"
	Name string         // "Get"
	Pos  token.Position // of the body, doGet
	// Chain is the advice in run order, outermost first.
	Chain []Advice
}

// Advice is one directive in a method's chain.
type Advice struct {
	Name     string // canonical, such as "cache.evict"
	Args     string // as written, such as `name=users key="{id}"`
	Stage    string // such as "cache"
	Pos      token.Position
	FromType bool // written on the type rather than on the method
}

// Run generates the packages that cfg names and returns, ordered by directory,
// those that have files to write or remove. A package with a fault in its
// source is left out, and the error then lists every fault of the run.
func Run(ctx context.Context, cfg Config) ([]Package, error) {
	panic("under construction")
}
