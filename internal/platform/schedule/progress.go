package schedule

// progress is what is known of a lane when some task starts.
type progress struct {
	*lane
	awaited    int // how many of its jobs have been waited for
	outcome    outcome
	cutShort   cause // what may have ended that wait before the jobs
	submission submission
	// overtaken says that another lane of the backlog comes after this one, and
	// stands for it.
	overtaken bool
}

// An outcome is how the awaited jobs may have ended, from the most telling to the least.
type outcome uint8

const (
	allSucceeded outcome = iota
	queueEmptied         // in any way, but the wait lasted until the cluster was idle
	anyOutcome
)

// A submission is how sure it is that a lane is in the queue, from the most to the least.
type submission uint8

const (
	certain   submission = iota
	uncertain            // its task may have been blocked or skipped
	racing               // its task may be yet to run
)

// A cause is a set of ways in which a wait can be cut short.
type cause uint8

const (
	byFailure cause = 1 << iota
	bySkip
)

func (c cause) includes(other cause) bool { return c&other != 0 }

// causeIf returns c if it is possible, and otherwise no cause.
func causeIf(possible bool, c cause) cause {
	if possible {
		return c
	}
	return 0
}

func (p progress) toleratesFailure() bool { return p.outcome != allSucceeded }

func (p progress) allAwaited() bool { return p.awaited == len(p.jobs) }

// mayRun reports whether jobs of the lane may yet be running.
func (p progress) mayRun() bool {
	if p.overtaken {
		return false
	}
	sawIdleCluster := p.outcome == queueEmptied && p.submission == certain
	outranWait := p.toleratesFailure() && p.cutShort.includes(byFailure) && !sawIdleCluster
	return !p.allAwaited() || outranWait
}

// busy reports whether jobs of the lane, or of those ahead, may yet be running.
func (p progress) busy() bool {
	aheadMayRun := !p.overtaken && p.submission != certain && len(p.ahead) > 0
	return p.mayRun() || aheadMayRun
}

// both returns what a task knows that has waited for two parents.
func both(a, b progress) progress {
	if b.awaited > a.awaited {
		a, b = b, a
	}
	if a.awaited == b.awaited {
		a.outcome = min(a.outcome, b.outcome)
		a.cutShort &= b.cutShort | bySkip
	}
	a.submission = min(a.submission, b.submission)
	return a
}

// either returns what a task knows that one of two parents has started.
func either(a, b progress) progress {
	a.cutShort |= b.cutShort&byFailure | causeIf(a.awaited != b.awaited, byFailure)
	a.awaited = min(a.awaited, b.awaited)
	a.outcome = max(a.outcome, b.outcome)
	a.submission = max(a.submission, b.submission)
	return a
}
