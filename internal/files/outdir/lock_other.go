//go:build !unix || solaris || aix

package outdir

import (
	"context"
	"os"
)

// lock returns nil, since this system has no lock on a folder.
func lock(context.Context, string) *os.File { return nil }
