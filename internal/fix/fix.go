// Package fix adopts existing code: it works out the edits that turn ordinary
// methods with directives into bodies of woven types. It writes nothing.
package fix

import (
	"context"
	"errors"
	"maps"
	"path/filepath"

	"github.com/weft/weft/internal/directive"
	"github.com/weft/weft/internal/gen"
	"github.com/weft/weft/internal/load"
)

// A Plan is a set of changes that is known to generate, and to add no type error
// to the module.
type Plan struct {
	Sources   map[string][]byte // the edited files, by absolute path
	Edits     []Edit            // what was done to them
	Generated []gen.Package     // the output for the edited source
	Todo      directive.Errors  // what is left to a person, at positions in the edited source
}

// An Edit describes one change to a source file.
type Edit struct {
	Path string
	What string
}

// Prepare returns the plan for the packages that cfg names.
func Prepare(ctx context.Context, cfg gen.Config) (*Plan, error) {
	dirs, err := load.Dirs(ctx, cfg.Dir, cfg.Patterns)
	if err != nil {
		return nil, err
	}
	a := newAdoption()
	var faults directive.Errors
	for _, dir := range dirs {
		pkg, err := directive.Scan(a.fset, dir, nil)
		if pkg == nil {
			return nil, err
		}
		found, _ := errors.AsType[directive.Errors](err)
		faults = append(faults, a.adopt(pkg, found)...)
	}
	if err := faults.Err(); err != nil {
		return nil, err
	}

	// Types are slow to load, and only a new body or field can break other code.
	var before *module
	if len(a.adopted) > 0 {
		if before, err = loadModule(ctx, cfg.Dir, nil); err != nil {
			return nil, err
		}
		if err := a.keyLiterals(before); err != nil {
			return nil, err
		}
	}
	plan := &Plan{Edits: a.editor.log}
	if plan.Sources, err = a.editor.result(); err != nil {
		return nil, err
	}
	cfg.Overlay = plan.Sources
	if plan.Generated, err = gen.Run(ctx, cfg); err != nil {
		return nil, restore(err, a.editor)
	}
	if before == nil {
		return plan, nil
	}

	after, err := loadModule(ctx, cfg.Dir, plan.overlay())
	if err != nil {
		return nil, err
	}
	if err := after.errorsNotIn(before); err != nil {
		return nil, restore(err, a.editor)
	}
	todo := append(a.weaveHints(after), a.accidentalBodies(plan.Generated)...)
	plan.Todo, _ = errors.AsType[directive.Errors](todo.Err())
	return plan, nil
}

// overlay returns the files as they will be once the plan is carried out.
func (p *Plan) overlay() map[string][]byte {
	files := maps.Clone(p.Sources)
	for _, pkg := range p.Generated {
		for name, src := range pkg.Files {
			files[filepath.Join(pkg.Dir, name)] = src
		}
		for _, name := range pkg.Obsolete {
			files[filepath.Join(pkg.Dir, name)] = []byte("//go:build ignore\n\npackage obsolete\n")
		}
	}
	return files
}

// restore moves the errors of a failed trial back to the lines that the user has.
func restore(err error, e *editor) error {
	faults, _ := errors.AsType[directive.Errors](err)
	for _, fault := range faults {
		fault.Pos.Line = e.originalLine(fault.Pos)
	}
	return err
}
