package target

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// StartScripts is how a platform runs scripts on each new machine.
type StartScripts struct {
	Name      string   // of one, with its article: "an init script"
	Schemes   []string // of the places from which it reads them
	Arguments bool     // whether a script can be given any
}

// Bootstrap returns those of a cluster's bootstrap actions that the platform can run.
// It warns of each: either that it is lost, or that it was written for another machine.
func (t Task) Bootstrap(c spark.Cluster, scripts StartScripts) (kept []spark.Shell) {
	reports := t.first("bootstrap of " + c.ID)
	for _, action := range c.Bootstrap {
		script := []string{Describe(action.Script)}
		scheme, isKnown := Scheme(t.Usual(action.Script)[0])
		var lost, remedy string
		switch {
		case isKnown && (scheme == "" || scheme == "file"):
			lost = "a bootstrap action that runs a program of the source's machines"
			remedy = "Write the command and its arguments into a script in storage, and make that the source's bootstrap action."
		case isKnown && !slices.Contains(scripts.Schemes, scheme):
			lost = "a bootstrap action in a place from which the platform reads no script"
			remedy = "Copy the script to a " + scripts.Schemes[0] + ":// location, and map it there under storage in the configuration."
		case len(action.Args) > 0 && !scripts.Arguments:
			lost = "a bootstrap action with arguments"
			remedy = "Write the arguments into the script, and take them out of the source: " + scripts.Name + " takes none."
		default:
			kept = append(kept, action)
		}
		switch {
		case !reports:
		case lost != "":
			t.Dropped(lost, script, remedy)
		default:
			t.Report(dag.Warningf(t.Node.Pos, "platform-bootstrap", "task %q runs %s as %s on %s, but the script was written for the source's machines",
				t.Node.ID, script[0], scripts.Name, t.platform.Title).
				WithRemedy("Check it for what only those had: on EMR yum, dnf, the aws command, the user hadoop and /mnt; on Dataproc gsutil, the metadata and /opt/conda. " +
					"It now runs as root, with Spark already installed."))
		}
	}
	return kept
}

// DropBootstrap warns that a cluster's bootstrap actions are not run.
func (t Task) DropBootstrap(c spark.Cluster, remedy string) {
	var scripts []string
	for _, action := range c.Bootstrap {
		scripts = append(scripts, Describe(action.Script))
	}
	t.Dropped("bootstrap actions", scripts, remedy)
}

// After returns the scripts after those that the configuration lists.
func After(configured dag.Value, scripts dag.List) dag.List {
	own, _ := configured.(dag.List)
	return slices.Concat(own, scripts)
}
