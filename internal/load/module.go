package load

import (
	"fmt"
	"os"
	"path"
	"path/filepath"

	"golang.org/x/mod/modfile"
)

// Locate returns the root of the module that holds dir, and dir's import path.
func Locate(dir string) (root, importPath string, err error) {
	var rel string
	for root = dir; !hasGoMod(root); root = filepath.Dir(root) {
		if root == filepath.Dir(root) {
			return "", "", fmt.Errorf("%s is in no module; run go mod init", dir)
		}
		rel = path.Join(filepath.Base(root), rel)
	}
	data, err := os.ReadFile(filepath.Join(root, "go.mod"))
	if err != nil {
		return "", "", err
	}
	return root, path.Join(modfile.ModulePath(data), rel), nil
}

func hasGoMod(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "go.mod"))
	return err == nil
}
