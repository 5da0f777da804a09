//go:build !linux

package servers

import "syscall"

// Elsewhere, a server outlives a parent that ends without calling Close.
func dieWithParent(*syscall.SysProcAttr, syscall.Signal) {}
