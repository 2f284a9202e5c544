package eval

import (
	"context"
	"fmt"
	"io/fs"
	"math"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A Host supplies the library whose use is being observed.
type Host interface {
	// Lookup returns the value of a library's qualified name, or nil to leave it
	// to the evaluator.
	Lookup(t *Thread, name string) Value
	// Installed reports whether a top-level package is a library, whatever
	// folders the user has.
	Installed(name string) bool
	// Lacks reports whether importing one of that library's modules is sure to fail.
	Lacks(module string) bool
	// Call is asked first about each call of an Unknown. It returns nil to leave
	// the result unknown.
	Call(t *Thread, callee *Unknown, a Args) Value
	// Extend returns the Base that stands for an Unknown base of a class being
	// called with a, or nil to leave the instance unknown.
	Extend(t *Thread, base *Unknown, a Args) Base
	// Suspect reports whether code that holds the node may do something that
	// the host must see, although it names no Guarded value.
	Suspect(n syntax.Node) bool
	// Getenv returns the Str that an environment variable is assumed to hold, None
	// if it is assumed not to be set, and otherwise nil. The module goes on without an optional one.
	Getenv(t *Thread, name string, optional bool) Value
	// Recalls reports whether an environment variable is assumed still to hold what the module
	// has put there. A library may have changed it since.
	Recalls(name string) bool
	// Settles returns the truth to assume for a condition, should it be unknown. For an import
	// or a call of open within a try, that is whether the module or the file is there.
	Settles(condition Pos) (truth, ok bool)
	// Assume is told what the evaluator takes for granted.
	Assume(t *Thread, a Assumption, detail string)
}

// An Assumption is something that the source does not prove.
type Assumption int

// The assumptions.
const (
	NoException    Assumption = iota // a library call within a try succeeds
	SameFile                         // a path from outside names the file in detail
	NearbyFile                       // a relative path names the file in detail
	FileElsewhere                    // the data file with the path in detail is there when the module runs
	Installed                        // the library in detail is installed
	Importable                       // so is this one, without which the import at hand would be caught
	AsSettled                        // the condition has the truth that Settles gave
	Python2                          // what detail names is as it was in Python 2
	SetOrder                         // a set is looped over in an order that Python does not promise
	FolderAsListed                   // the folder in detail holds what it does now
)

// Limits bounds an evaluation. No number may be zero.
type Limits struct {
	FileSize, Nesting, Steps, ValueSize int
	// Elastic makes Steps grow with each byte that is read, and by [Thread.Grant].
	Elastic bool
}

// A Thread is one evaluation: of a main module and all that it imports.
type Thread struct {
	// Effects holds the Unknowns that the main module computes only for what
	// they do, in order.
	Effects []*Unknown
	// Opaque holds the calls of libraries and the Blocks of all modules, in order.
	Opaque []*Unknown
	// Unread holds why some of the user's modules are treated as libraries.
	Unread []*Refusal
	// Files holds the paths of the files that were read, the main one first.
	Files []string

	// PassOver, if it is set, tells whether a statement that can be neither followed nor
	// kept may be passed over. A [Refusal] offers those for which that may help.
	PassOver func(Site) bool
	// Guess, if it is set, tells whether to go on past a stop by guessing. What the
	// evaluation builds is then of no use; it only shows where else it would stop.
	Guess func(*Refusal) bool

	ctx    context.Context
	fsys   fs.FS
	host   Host
	limits Limits

	steps, nextPoll int
	depth           int
	frame           *frame
	pos             Pos
	now, mutated    Clock
	impure          int // how many times something was done that may fail or differ
	setUp           int // how many of those were to import the user's modules
	lastImpure      Value
	lastPicked      *Unknown // through which one of the user's objects may have been changed last
	lastCheck       *Unknown // the last Block that holds a raise or an assert
	acts            int      // how many times something was done that cannot be undone

	// What [Thread.attempt] needs to undo work, and to know that it can.
	start  Clock // when the innermost attempt began
	oldest Clock // the birth of the oldest thing changed since then
	trail  []undo

	main         *Module
	modules      map[string]*Module // by path
	roots        []string           // the folders in which imports are looked for
	read         map[string]bool    // Files, as a set
	origins      map[string]origin  // by the text of each file that was opened
	library      map[string]Value   // what each qualified name resolved to
	classes      map[string]*Class  // the builtin exceptions
	methods      map[string]bool    // the names that the bodies of the user's classes bind
	codes        map[syntax.Node]*code
	stops        []func() // of the generators that were started
	lending      bool     // whether the iterators that advance do so for a library
	handling     *Exception
	importGuards []*guard // around the imports whose modules are running
	// Consulted holds the places of the calls of [Thread.Consult].
	Consulted map[Pos]bool

	large   largeData
	history history
	growing map[int]*strings.Builder // by length; see append.go

	hashes      map[instanceHash]*instanceHash
	keys        map[any][]*Instance // those with a __hash__ of their own that were used as keys, by that hash
	written     map[string]write
	environment environment
}

// fewSymbols is about how many modules and members of libraries a small file names.
const fewSymbols = 48

// New returns a Thread that reads files only from fsys.
func New(ctx context.Context, fsys fs.FS, host Host, limits Limits) *Thread {
	return &Thread{
		ctx: ctx, fsys: fsys, host: host, limits: limits, oldest: never,
		modules: map[string]*Module{}, read: map[string]bool{}, library: make(map[string]Value, fewSymbols),
		origins: map[string]origin{}, classes: map[string]*Class{}, methods: map[string]bool{}, codes: map[syntax.Node]*code{},
		hashes: map[instanceHash]*instanceHash{}, keys: map[any][]*Instance{},
		written: map[string]write{},
	}
}

// Close releases the generators that were left unfinished.
func (t *Thread) Close() {
	for _, stop := range t.stops {
		stop()
	}
}

// A Pos is a place in a module. The zero Pos is nowhere.
type Pos struct {
	Module *Module
	Offset int
	End    int // of the expression or statement there, or 0
}

// Pos returns the place being evaluated.
func (t *Thread) Pos() Pos { return t.pos }

// MoveTo makes pos the place that Refusals name.
func (t *Thread) MoveTo(pos Pos) { t.pos = pos }

func (t *Thread) at(n syntax.Node) { t.pos = t.placeOf(n) }

func (t *Thread) placeOf(n syntax.Node) Pos {
	span := n.Extent()
	return Pos{t.frame.module, span.Start, span.End}
}

// A Reason is why an evaluation stopped.
type Reason int

// The reasons.
const (
	Undecided   Reason = iota // Message names what depends on the unknown Cause
	Unsupported               // Message names what the evaluator lacks
	Escape                    // Message says what is handed to unreadable code
	Raised                    // Python would raise Message
	Limit                     // Message is the name of the limit
	Invalid                   // a file is not Python
	Failed                    // Err comes from the host, the context or the files
)

// A Refusal says where and why an evaluation stopped.
type Refusal struct {
	Reason  Reason
	Pos     Pos
	Message string
	Cause   Value
	Err     error
	// Condition says that Pos is that of a condition, or of an optional File, which the host could settle.
	Condition bool
	// Receiver is the function to which something escapes, if it is to one.
	Receiver Value
	// File is the path of a file that is not among the Thread's, if that is what is unsupported.
	File string
	// MayBeCaught says that a handler stands around Pos, of which it is not known whether it takes the error.
	MayBeCaught bool
	// Within holds the statements around Pos that might be passed over.
	Within []Site
}

func (r *Refusal) Error() string {
	if r.Err != nil {
		return r.Err.Error()
	}
	return r.Message
}

// Undecided stops because what, such as "the loop", depends on an unknown value.
func (t *Thread) Undecided(cause Value, what string) {
	panic(&Refusal{Reason: Undecided, Pos: t.pos, Message: what, Cause: cause})
}

// Unsupported stops at something that is valid, but not understood.
func (t *Thread) Unsupported(format string, args ...any) {
	panic(&Refusal{Reason: Unsupported, Pos: t.pos, Message: fmt.Sprintf(format, args...)})
}

// Fail stops with an error that Python code cannot catch.
func (t *Thread) Fail(err error) { panic(&Refusal{Reason: Failed, Pos: t.pos, Err: err}) }

// PastLimit stops at the limit with the given name.
func (t *Thread) PastLimit(name string) { panic(&Refusal{Reason: Limit, Pos: t.pos, Message: name}) }

// Do runs f, and returns what stopped it, if anything.
func (t *Thread) Do(f func()) *Refusal {
	raised, refusal := t.catch(f)
	if raised != nil {
		return raised.refusal()
	}
	return refusal
}

// catch runs f and recovers the evaluator's own panics.
func (t *Thread) catch(f func()) (raised *Exception, refusal *Refusal) {
	frame, depth := t.frame, t.depth
	defer func() {
		switch r := recover().(type) {
		case nil:
			return
		case *Exception:
			raised = r
		case *Refusal:
			refusal = r
		default:
			panic(r)
		}
		t.frame, t.depth = frame, depth
	}()
	f()
	return nil, nil
}

const (
	never        = Clock(math.MaxInt)
	pollInterval = 1 << 12 // steps between looks at the context
	bytesPerStep = 16      // text costs a step for this many bytes
	stepsPerByte = 10      // granted for each byte of a file
	objectSteps  = 8       // the cost of a new object, so that steps bound memory too
	recordSteps  = 3       // that of a small one: a tuple, a bound method, a variable or the entry of a key
	indexSteps   = 5       // that of a key's place in an index
)

// Spend charges work to the budget of steps.
func (t *Thread) Spend(n int) {
	t.steps += n
	if t.steps >= t.nextPoll {
		t.poll()
	}
}

// Grant adds to the budget of steps, if it is one that grows with the work that is done.
func (t *Thread) Grant(n int) {
	if t.limits.Elastic {
		t.limits.Steps += n
	}
}

// Budget returns how many steps the evaluation may take.
func (t *Thread) Budget() int { return t.limits.Steps }

// Spent returns how many steps it has taken.
func (t *Thread) Spent() int { return t.steps }

func (t *Thread) poll() {
	if t.steps > t.limits.Steps {
		t.PastLimit("steps")
	}
	if err := t.ctx.Err(); err != nil {
		t.Fail(err)
	}
	t.nextPoll = t.steps + min(pollInterval, t.limits.Steps-t.steps+1)
}

func (t *Thread) checkSize(n int) {
	if n > t.limits.ValueSize || n < 0 {
		t.PastLimit("value-size")
	}
}

// Descend enters one more level of a call or of a value, and returns the
// function that leaves it.
func (t *Thread) Descend() func() {
	depth := t.depth
	t.depth++
	if t.depth > t.limits.Nesting {
		t.PastLimit("nesting")
	}
	return func() { t.depth = depth }
}

// Now returns a time later than all so far.
func (t *Thread) Now() Clock {
	t.now++
	return t.now
}

func (t *Thread) newStamp() stamp {
	t.Spend(objectSteps)
	now := t.Now()
	return stamp{now, now}
}

func (t *Thread) mutate(s *stamp) {
	t.noteChange(s)
	t.oldest, s.changed = min(t.oldest, s.born), t.Now()
	t.mutated = s.changed
}

// Mutated returns when any object last changed.
func (t *Thread) Mutated() Clock { return t.mutated }

// ChangesOlder runs f, and reports whether it changed anything that it did not make.
func (t *Thread) ChangesOlder(f func()) bool {
	outer, start := t.oldest, t.Now()
	defer func() { t.oldest = min(outer, t.oldest) }()
	t.oldest = never
	f()
	return t.oldest <= start
}

// Act tells that the host has done something that cannot be undone or repeated.
func (t *Thread) Act() { t.oldest, t.acts = 0, t.acts+1 }

// Rely tells that the current statement used something that running it later
// would not find the same, such as an assumed value.
func (t *Thread) Rely() {
	if t.main != nil && t.main.current != nil {
		t.main.current.Repeatable = false
	}
}
