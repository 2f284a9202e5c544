//go:build unix

package store

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/dag/pipeline/state"
)

// jobVariable makes the test binary do one job on the store in its first argument.
const jobVariable = "DAGMORPH_STORE_JOB"

func TestMain(m *testing.M) {
	jobs := map[string]func(state.Store, int) error{"generation": applyGeneration, "share": applyShare}
	job := jobs[os.Getenv(jobVariable)]
	if job == nil {
		os.Exit(m.Run())
	}
	number, _ := strconv.Atoi(os.Args[2])
	store, err := state.Open(os.Args[1])
	if err == nil {
		err = job(store, number)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// A child is a running job. It has said that it is ready, and goes on when its
// input is closed.
type child struct {
	*exec.Cmd
	input io.Closer
}

func start(t *testing.T, job, location string, number int) child {
	cmd := exec.CommandContext(t.Context(), os.Args[0], location, strconv.Itoa(number))
	cmd.Env = append(os.Environ(), jobVariable+"="+job)
	cmd.Stderr = os.Stderr
	input, err := cmd.StdinPipe()
	require.NoError(t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	_, err = bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	return child{cmd, input}
}

func awaitParent() {
	fmt.Println("ready")
	io.Copy(io.Discard, os.Stdin)
}

func step(id, code string) pipeline.Component {
	return &pipeline.Transform{ID: id, Operator: pipeline.Operator{SQL: pipeline.Code(code)}}
}

// generation returns definitions of which the next generation creates some,
// updates some and deletes some.
func generation(n int) pipeline.Definitions {
	f := pipeline.Dataflow{ID: "f"}
	for i := range 200 {
		f.Components = append(f.Components, step(fmt.Sprint("c", 60*n+i), fmt.Sprintf("SELECT %0200d", n)))
	}
	return pipeline.Definitions{DataServices: []pipeline.DataService{{ID: "s", Dataflows: []pipeline.Dataflow{f}}}}
}

// A pausingStore awaits the parent before a commit, so that kills are not spent
// on starting up and planning, which write nothing.
type pausingStore struct{ state.Store }

func (s pausingStore) Commit(ctx context.Context, revision string, put []state.Record, remove []string) error {
	awaitParent()
	return s.Store.Commit(ctx, revision, put, remove)
}

func applyGeneration(store state.Store, n int) error {
	_, err := state.Applier{Store: pausingStore{store}}.Apply(context.Background(), generation(n))
	return err
}

func (d database) kills(t *testing.T) {
	var (
		random   = rand.New(rand.NewPCG(1, 2))
		window   = 10 * time.Millisecond // follows the length of a commit, whatever the machine
		outcomes = map[string]int{}
		location string
		a        state.Applier
	)
	for n := range 100 {
		if n%10 == 0 { // so that some kills meet the creation of the tables
			location = d.newLocation(t)
			a = open(t, location)
		}
		before := load(t, a.Store)
		victim := start(t, "generation", location, n)
		victim.input.Close()
		time.Sleep(time.Duration(random.Int64N(int64(window))))
		victim.Process.Kill()
		victim.Wait()

		// A server may still be carrying out the victim's last statement. An empty
		// commit waits for that.
		if err := a.Store.Commit(t.Context(), before.Revision, nil, nil); err == nil {
			require.Equal(t, before, load(t, a.Store), "kill %d", n)
			outcomes["old"]++
			window += window / 10
		} else {
			require.ErrorIs(t, err, state.ErrStale)
			plan, err := a.Plan(t.Context(), generation(n))
			require.NoError(t, err)
			require.Empty(t, plan.Changes, "kill %d", n)
			outcomes["new"]++
			window -= window / 4
		}
	}
	t.Log(outcomes, window)
	assert.Len(t, outcomes, 2, "the kills must fall on both sides of the commit")
}

// interrupts requires that a commit fails exactly if it has stored nothing,
// whenever its context ends.
func (d database) interrupts(t *testing.T) {
	var (
		random   = rand.New(rand.NewPCG(3, 4))
		window   = 2 * time.Millisecond // follows the length of a commit
		outcomes = map[bool]int{}
		store    = open(t, d.newLocation(t)).Store
	)
	for n := range 200 {
		before := load(t, store)
		ctx, cancel := context.WithTimeout(t.Context(), window/2+time.Duration(random.Int64N(int64(window/2))))
		err := store.Commit(ctx, before.Revision, []state.Record{{Address: "s", Definition: strconv.Itoa(n)}}, nil)
		cancel()
		stored := errors.Is(store.Commit(t.Context(), before.Revision, nil, nil), state.ErrStale)
		require.Equal(t, stored, err == nil, "interrupt %d: %v", n, err)
		outcomes[stored]++
		if stored {
			window = max(window-window/4, time.Microsecond)
		} else {
			window += window / 4
		}
	}
	assert.Len(t, outcomes, 2, "the interrupts must fall on both sides of the commit")
}

const workers, shareSize = 4, 10

// applyShare races the other workers to create the tables and one dataflow, and
// then adds its components to that, one apply each.
func applyShare(store state.Store, worker int) error {
	awaitParent()
	ctx, a := context.Background(), state.Applier{Store: store, NoDelete: true}
	_, err := a.ApplyDataService(ctx, pipeline.DataService{ID: "s", Dataflows: []pipeline.Dataflow{{ID: "f"}}})
	for i := 0; i < shareSize && err == nil; i++ {
		_, err = a.ApplyComponent(ctx, "s", "f", step(fmt.Sprint("w", worker, "_", i), "SELECT 1"))
	}
	return err
}

func (d database) appliesAtOnce(t *testing.T) {
	location := d.newLocation(t)
	var children []child
	for worker := range workers {
		children = append(children, start(t, "share", location, worker))
	}
	for _, c := range children {
		c.input.Close()
	}
	for _, c := range children {
		assert.NoError(t, c.Wait())
	}
	assert.Len(t, load(t, open(t, location).Store).Records, 2+workers*shareSize)

	// Two plans that are each valid, and together a cycle: only one may be stored.
	reading := func(id, input string) *pipeline.Transform {
		return &pipeline.Transform{ID: id, InputIDs: []string{input}, Operator: pipeline.Operator{SQL: "SELECT 1"}}
	}
	for i := range shareSize {
		a, b := fmt.Sprint("w0_", i), fmt.Sprint("w1_", i)
		results := make(chan error)
		for _, c := range []*pipeline.Transform{reading(a, b), reading(b, a)} {
			applier := open(t, location)
			go func() {
				_, err := applier.ApplyComponent(t.Context(), "s", "f", c)
				results <- err
			}()
		}
		first, second := <-results, <-results
		assert.True(t, (first == nil) != (second == nil), "%v, %v", first, second)
		assert.Contains(t, fmt.Sprint(first, second), "[cycle]")
	}
}
