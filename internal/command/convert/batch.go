package convert

import (
	"context"
	"runtime"
	"slices"
	"time"
)

// This file takes the sources through the stages of their rewriting in batches. The code of
// all the stages outgrows a core's cache, so a stage is faster if it runs several times in a row.

const (
	batchFiles = 32
	batchBytes = 128 << 10
	// batchReading bounds the memory of the readings that wait for the next stage, which
	// the size of a source does not: a loop or an import makes a large one of a few lines.
	batchReading = 10 * time.Millisecond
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
	inParallel(ctx, batchesOf(first.files), func(batch []*File) {
		for _, f := range batch {
			first.findSigns(ctx, f.source)
		}
		r.rewrite(ctx, slices.DeleteFunc(slices.Clone(batch), needsOthers))
	})
	for _, c := range conversions {
		c.sumSigns()
	}
	rest := slices.DeleteFunc(slices.Clone(first.files), hasOwnVersion)
	inParallel(ctx, batchesOf(rest), func(batch []*File) { r.rewrite(ctx, batch) })
}

// batchesOf cuts files into batches. They shrink toward the end, so that the cores finish together.
func batchesOf(files []*File) (batches [][]*File) {
	shares := 4 * runtime.GOMAXPROCS(0)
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

func (r rewriting) rewrite(ctx context.Context, batch []*File) {
	first := r.conversions[0]
	for len(batch) > 0 && ctx.Err() == nil {
		read := r.readSome(ctx, batch)
		for _, f := range read {
			r.run(ctx, f.source, (*conversion).applyAll)
		}
		for _, f := range read {
			r.run(ctx, f.source, (*conversion).writeUnlinked)
			if first.Progress != nil {
				first.Progress(len(first.files))
			}
		}
		batch = batch[len(read):]
	}
}

// readSome reads the first files of a batch, at least one, and returns those.
func (r rewriting) readSome(ctx context.Context, batch []*File) []*File {
	start := time.Now()
	for i, f := range batch {
		r.run(ctx, f.source, (*conversion).readSource)
		f.source.reading = nil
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
