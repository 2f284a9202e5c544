package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/files/outdir"
	"github.com/dagmorph/dagmorph/internal/message/suggest"
)

// dataflowSource stands before a dataflow's address in the header of its DAG.
const dataflowSource = "the dataflow "

// A deployment is what a compilation takes from the state.
type deployment struct {
	defs   pipeline.Definitions
	stored map[string]*pipeline.Dataflow // every dataflow, by address
	chosen map[string]bool               // those whose DAGs are written
}

// readDeployment returns the stored dataflows at the addresses, or all without any.
func readDeployment(cmd *cobra.Command, addresses []string) (*deployment, error) {
	store, err := openState(cmd)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	snapshot, err := store.Load(cmd.Context())
	if err != nil {
		return nil, err
	}
	if snapshot.Revision == "" {
		return nil, dag.Errorf(dag.Pos{}, "not-stored", "nothing has been applied to the state").
			WithRemedy("Apply the definitions first, or check that this is the right state.")
	}
	d := &deployment{stored: map[string]*pipeline.Dataflow{}, chosen: map[string]bool{}}
	// These are not marked as stored, so a secret that an earlier release let in is an error.
	if d.defs, err = snapshot.Definitions(cmd.Context()); err != nil {
		return nil, err
	}
	return d, d.choose(addresses)
}

func (d *deployment) choose(addresses []string) error {
	within := map[string][]string{} // the dataflows that an address stands for
	for _, s := range d.defs.DataServices {
		within[s.ID] = nil
		for i, f := range s.Dataflows {
			address := s.ID + "/" + f.ID
			d.stored[address] = &s.Dataflows[i]
			within[s.ID] = append(within[s.ID], address)
			within[address] = []string{address}
		}
	}
	known := slices.Sorted(maps.Keys(within))
	if len(addresses) == 0 {
		addresses = known
	}
	for _, address := range addresses {
		flows, ok := within[strings.TrimSuffix(address, "/")]
		if !ok {
			fault := dag.Errorf(dag.Pos{}, "not-stored", "the state has no data service or dataflow %q", address)
			if near, ok := suggest.Closest(address, known); ok {
				return fault.WithRemedy("Did you mean %q?", near)
			}
			return fault.WithRemedy("With --state, give SERVICE or SERVICE/DATAFLOW and no files, or nothing to compile all.")
		}
		for _, flow := range flows {
			d.chosen[flow] = true
		}
	}
	return nil
}

// definitions returns the chosen dataflows, and those from whose feeds their data comes.
func (d *deployment) definitions() pipeline.Definitions {
	needed := maps.Clone(d.chosen)
	queue := slices.Collect(maps.Keys(needed))
	for i := 0; i < len(queue); i++ {
		for _, c := range d.stored[queue[i]].DataFeedConnectors {
			source := c.InputDataServiceID + "/" + c.InputDataflowID
			if d.stored[source] != nil && !needed[source] {
				needed[source] = true
				queue = append(queue, source)
			}
		}
	}
	defs := d.defs
	defs.DataServices = slices.Clone(defs.DataServices)
	for i, s := range defs.DataServices {
		isUnneeded := func(f pipeline.Dataflow) bool { return !needed[s.ID+"/"+f.ID] }
		defs.DataServices[i].Dataflows = slices.DeleteFunc(slices.Clone(s.Dataflows), isUnneeded)
	}
	return defs
}

// retire warns of each DAG in dir whose dataflow is not in the state, since Airflow
// would go on running it. With prune, it deletes those that are as dagmorph wrote them.
func (d *deployment) retire(cmd *cobra.Command, out *outdir.Folder, dir string, prune bool) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var warnings dag.Diagnostics
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		address, isCompiled := compiledFrom(path)
		if !isCompiled || d.stored[address] != nil {
			continue
		}
		update, err := out.Compare(outdir.Holding(path, nil))
		if err != nil {
			return err
		}
		warning := dag.Warningf(dag.Pos{File: path}, "stale-dag", "the dataflow %s is not in the state, and Airflow will still run this DAG", address)
		switch isUntouched := out.Lists(path) && update.State == outdir.Outdated; {
		case !isUntouched:
			warnings = append(warnings, warning.WithRemedy("Delete the file. It may hold your own edits, so --prune leaves it."))
		case !prune:
			warnings = append(warnings, warning.WithRemedy("Delete the file, or give --prune."))
		default:
			if err := os.Remove(path); err != nil {
				return outdir.Unwritable(err)
			}
			fmt.Fprintln(cmd.ErrOrStderr(), "Deleted", path)
		}
	}
	printWarnings(cmd, warnings)
	return nil
}

// compiledFrom returns the address of the dataflow, if the file is the DAG of one.
func compiledFrom(path string) (address string, ok bool) {
	if filepath.Ext(path) != ".py" || !outdir.HasHeader(path) {
		return "", false
	}
	_, rest, ok := bytes.Cut(outdir.Head(path), []byte("\n# Source: "+dataflowSource))
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	return string(bytes.TrimSpace(line)), ok
}
