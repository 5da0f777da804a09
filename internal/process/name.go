// Package process names this process for operators.
package process

import (
	"fmt"
	"os"
)

// Name returns the host's name with the process id. It has no word that needs translating.
func Name() string {
	host, _ := os.Hostname() // only a label
	return fmt.Sprintf("%s (pid %d)", host, os.Getpid())
}
