// Package console tests the console in headless Chromium, on a small service that
// uses every concern.
package console

//go:generate go tool weft gen
