//go:build unix && !solaris && !aix

package outdir

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"
)

// maxLockWait bounds the wait for a folder. What holds it longer is hardly another
// dagmorph, and may be a script that waits for this one.
const maxLockWait = 10 * time.Second

// lock takes the system's lock on a folder, which ends with the process however
// that ends. It returns nil if the folder does not exist or cannot be locked.
func lock(ctx context.Context, dir string) *os.File {
	file, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, maxLockWait)
	defer cancel()
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return file
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) || ctx.Err() != nil {
			file.Close()
			return nil
		}
		time.Sleep(10 * time.Millisecond)
	}
}
