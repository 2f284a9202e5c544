package convert

import (
	"context"
	"iter"
	"runtime"
	"slices"
	"time"

	"github.com/dagmorph/dagmorph/internal/lockstep"
)

// This file takes the sources through the stages of their rewriting in batches, for the
// reason that package lockstep gives.

// These bound the memory that a batch holds. The size of a source does not suffice, since a loop
// or an import makes much work of a few lines. Time stands for that work, and affects no result.
const (
	batchFiles   = 32
	batchBytes   = 128 << 10
	batchReading = 10 * time.Millisecond // for all its files
	longRewrite  = 4 * time.Millisecond  // for one, which then no longer waits for the others
)

// A rewriting takes the sources of some conversions as far as each can go without the others.
// The conversions have the same sources, and share the reading of each.
type rewriting struct {
	conversions []*conversion
	twins       map[*source][]*File // in the order of the conversions
}

func rewriteAll(ctx context.Context, conversions []*conversion) {
	r := rewriting{conversions, map[*source][]*File{}}
	for _, c := range conversions {
		for _, f := range c.files {
			r.twins[f.source] = append(r.twins[f.source], f)
		}
	}
	first := conversions[0]
	hasOwnVersion := func(f *File) bool { return first.hasOwnVersion(f.source) }
	needsOthers := func(f *File) bool { return !hasOwnVersion(f) }

	// A source that proves its own version is rewritten at once, while its tree is at hand.
	eachBatch(ctx, first.files, func(group *lockstep.Group, batch []*File) {
		for _, f := range batch {
			first.findSigns(ctx, f.source)
		}
		r.rewrite(ctx, group, slices.DeleteFunc(slices.Clone(batch), needsOthers))
	})
	for _, c := range conversions {
		c.sumSigns()
	}
	rest := slices.DeleteFunc(slices.Clone(first.files), hasOwnVersion)
	eachBatch(ctx, rest, func(group *lockstep.Group, batch []*File) { r.rewrite(ctx, group, batch) })
}

// eachBatch calls do for every batch of the files, on all cores, with the group of that core.
func eachBatch(ctx context.Context, files []*File, do func(*lockstep.Group, []*File)) {
	share(ctx, batchesOf(files), func(batches iter.Seq[[]*File]) {
		group := lockstep.NewGroup(ctx, longRewrite)
		defer group.Close()
		for batch := range batches {
			do(group, batch)
		}
	})
}

// batchesOf cuts files into batches. For several cores they shrink toward the end, so that those finish together.
func batchesOf(files []*File) (batches [][]*File) {
	shares := 2*runtime.GOMAXPROCS(0) - 1
	for len(files) > 0 {
		most := min(batchFiles, len(files)/shares)
		n, size := 1, files[0].source.size()
		for ; n < most && size < batchBytes; n++ {
			size += files[n].source.size()
		}
		batches = append(batches, files[:n])
		files = files[n:]
	}
	return batches
}

func (r rewriting) rewrite(ctx context.Context, group *lockstep.Group, batch []*File) {
	first := r.conversions[0]
	for len(batch) > 0 && ctx.Err() == nil {
		read := r.readSome(ctx, batch)
		lockstep.Each(group, read, func(ctx context.Context, f *File) {
			r.run(ctx, f.source, (*conversion).rewrite)
			if first.Progress != nil {
				first.Progress(len(first.files))
			}
		})
		batch = batch[len(read):]
	}
}

// readSome reads the first files of a batch, at least one, and returns those.
func (r rewriting) readSome(ctx context.Context, batch []*File) []*File {
	start := time.Now()
	for i, f := range batch {
		r.run(ctx, f.source, (*conversion).readSource)
		f.source.reading = nil
		f.source.tree = nil
		if time.Since(start) > batchReading {
			return batch[:i+1]
		}
	}
	return batch
}

// run takes a source through a stage of each conversion.
func (r rewriting) run(ctx context.Context, s *source, stage func(*conversion, context.Context, *File) error) {
	for i, f := range r.twins[s] {
		f.guard(func() error { return stage(r.conversions[i], ctx, f) })
	}
}
