package syntax

import (
	"io/fs"
	"sync/atomic"
	"weak"
)

// A Cache lets those who parse one file share its tree, which none of them may change.
// It keeps no tree from the collector, and gives one out only for the very same text.
// The zero Cache is empty, and several goroutines may use one at once.
type Cache struct{ last atomic.Pointer[parsed] }

type parsed struct {
	file   weak.Pointer[File]
	limits Limits // that it is known to be within
}

// CacheOf returns the Cache that a file system gives as the Sys of a file, or nil.
func CacheOf(info fs.FileInfo) *Cache {
	c, _ := info.Sys().(*Cache)
	return c
}

// lookUp returns the last tree, if that is within the limits, or nil.
func (c *Cache) lookUp(limits Limits) *File {
	if c == nil {
		return nil
	}
	last := c.last.Load()
	if last == nil || last.limits.Size > limits.Size || last.limits.Depth > limits.Depth {
		return nil
	}
	return last.file.Value()
}

func (c *Cache) keep(file *File, limits Limits) {
	if c != nil {
		c.last.Store(&parsed{weak.Make(file), limits})
	}
}
