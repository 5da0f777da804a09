package audit

import (
	"bufio"
	"bytes"
	"io/fs"
	"os"
	"sync"
)

// A lineCount is how many lines of a file are not blank. It reads the file only
// when something else has changed it, as a readiness probe asks often.
type lineCount struct {
	mu    sync.Mutex
	at    fs.FileInfo // the file when it was counted, or nil
	lines int64
}

func (c *lineCount) isCurrent(info fs.FileInfo) bool {
	return os.SameFile(c.at, info) && c.at.Size() == info.Size() && c.at.ModTime().Equal(info.ModTime())
}

// of returns the count, which is 0 for a file that cannot be read.
func (c *lineCount) of(path string) int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	if c.isCurrent(info) {
		return c.lines
	}
	file, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	c.at, c.lines = info, 0
	for lines := bufio.NewReader(file); err == nil; {
		var line []byte
		if line, err = readLine(lines); len(line) > 0 {
			c.lines++
		}
	}
	return c.lines
}

// add writes one line to the end of the file.
func (c *lineCount) add(file *os.File, line []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	before, _ := file.Stat() // if either Stat fails, the lines are counted again
	_, err := file.Write(line)
	if err == nil && c.isCurrent(before) {
		c.at, _ = file.Stat()
		c.lines++
	}
	return err
}

// readLine trims the line, which a person may have fixed with any editor.
func readLine(file *bufio.Reader) ([]byte, error) {
	line, err := file.ReadBytes('\n')
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))), err
}
