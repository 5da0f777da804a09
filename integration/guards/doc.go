// Package guards tests limits and dedupe on real Redis.
package guards
