package main

import (
	"bytes"
	"crypto/rand"
	"errors"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/weft/weft/internal/directive"
	"github.com/weft/weft/internal/gen"
)

// A change creates, replaces or removes one file.
type change struct {
	path   string
	before []byte // nil if the file does not exist
	after  []byte // nil to remove it
}

// outputChanges returns how the generated files differ from those on disk.
func outputChanges(pkgs []gen.Package) ([]change, error) {
	var (
		changes []change
		faults  directive.Errors
	)
	for _, pkg := range pkgs {
		for _, name := range append(slices.Sorted(maps.Keys(pkg.Files)), pkg.Obsolete...) {
			c := change{path: filepath.Join(pkg.Dir, name), after: pkg.Files[name]}
			var err error
			c.before, err = os.ReadFile(c.path)
			switch {
			case errors.Is(err, fs.ErrNotExist):
			case err != nil:
				return nil, err
			case !directive.IsOutput(name, c.before) || (directive.Output{Src: c.before}).Handwritten():
				if c.after != nil {
					faults = append(faults, &directive.Error{
						Pos: token.Position{Filename: c.path, Line: 1, Column: 1},
						Msg: "weft needs this name for its output, but did not write this file",
						Fix: "rename the file, or delete it if it is old output",
					})
				}
				continue
			}
			if (c.before == nil) != (c.after == nil) || !bytes.Equal(plain(c.before), plain(c.after)) {
				changes = append(changes, c)
			}
		}
	}
	return changes, faults.Err()
}

// plain undoes what a checkout or an editor on Windows does to a file.
func plain(src []byte) []byte {
	return bytes.ReplaceAll(bytes.TrimPrefix(src, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
}

// sourceChanges turns new contents, by path, into changes.
func sourceChanges(sources map[string][]byte) []change {
	var changes []change
	for _, path := range slices.Sorted(maps.Keys(sources)) {
		changes = append(changes, change{path: path, after: sources[path]})
	}
	return changes
}

// apply writes every new file beside its target before it replaces any, so a
// full disk or a read-only directory leaves all the old files whole.
func apply(changes []change) error {
	steps := make([]func() error, len(changes))
	for i, c := range changes {
		if c.after == nil {
			steps[i] = func() error { return os.Remove(c.path) }
			continue
		}
		target := c.path
		if resolved, err := filepath.EvalSymlinks(target); err == nil {
			target = resolved
		}
		// The go command ignores a name that starts with a dot.
		temp := filepath.Join(filepath.Dir(target), ".weft-"+rand.Text())
		defer os.Remove(temp) //nolint:errcheck // it is gone once renamed
		if err := os.WriteFile(temp, c.after, 0o666); err != nil {
			return err
		}
		if old, err := os.Stat(target); err == nil {
			if err := os.Chmod(temp, old.Mode().Perm()); err != nil {
				return err
			}
		}
		steps[i] = func() error { return os.Rename(temp, target) }
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
