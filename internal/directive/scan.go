package directive

import (
	"errors"
	"go/token"
)

// Scan reads the Go files of dir. The overlay, keyed by absolute path, replaces
// or adds files. Faults in the source come back together as [Errors], beside a
// Package that holds whatever was sound; with any other error the Package is nil.
func Scan(fset *token.FileSet, dir string, overlay map[string][]byte) (*Package, error) {
	return nil, errors.ErrUnsupported
}
