package pipeline

import (
	"time"

	"github.com/dagmorph/dagmorph/dag"
)

// A Component is a unit of work in a dataflow: a *[ReadConnector], a
// *[Transform], a *[WriteConnector], or an *[Application] that is yet to be
// expanded.
type Component interface {
	// Identity returns the component's kind and id.
	Identity() (kind Kind, id string)
	origin() *Origin
}

// A ReadConnector brings data into a dataflow.
type ReadConnector struct {
	ID          string `yaml:"id" is:"required"`
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	// Container is where the data comes from.
	Container Container `yaml:"container" is:"required,data"`
	// Pattern chooses among the container's objects.
	Pattern *Pattern `yaml:"pattern" is:"data"`
	// PartitionBy splits the data into partitions, each of which is computed again
	// only when it changes.
	PartitionBy *PartitionBy `yaml:"partition_by" is:"data"`
	// UpdatePeriodical says how often the source is read.
	UpdatePeriodical *Periodical `yaml:"update_periodical"`
	// AssignedPriority puts higher numbers first, and lifts everything upstream.
	AssignedPriority *int `yaml:"assigned_priority"`
	// LastManualRefreshTime is when someone last asked for the source to be read
	// again. Changing it recomputes everything downstream.
	LastManualRefreshTime time.Time `yaml:"last_manual_refresh_time" is:"data"`
	// AggregationLimit is the number of bytes up to which small objects are
	// gathered into one partition.
	AggregationLimit *int64 `yaml:"aggregation_limit" is:"data,natural"`
	// Bytes says how to parse objects. It excludes records.
	Bytes *FromBytes `yaml:"bytes" is:"data"`
	// Records describes the rows of a database. It excludes bytes.
	Records               *FromRecords           `yaml:"records" is:"data"`
	ComputeConfigurations []ComputeConfiguration `yaml:"compute_configurations"`
	Origin                Origin                 `yaml:"-"`
}

// A Transform computes a result from its inputs.
type Transform struct {
	ID          string `yaml:"id" is:"required"`
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	// InputIDs lists the inputs in order. One may stand twice, for a self-join.
	InputIDs []string `yaml:"input_ids"`
	Operator Operator `yaml:"operator" is:"required"`
	// Partitioning is map to run the code on each partition of the first input by
	// itself. The default is reduce, which runs it once on all of them.
	Partitioning string `yaml:"partitioning" is:"data" enum:"map,reduce"`
	// Connection names the database that runs the SQL, where the inputs do not
	// settle that.
	Connection string `yaml:"connection" is:"data,reference"`
	// Parameters holds literal values that the code reads when it runs.
	Parameters dag.Dict `yaml:"parameters" is:"data,public"`
	// InputConfiguration prepares inputs, by id, before the code sees them.
	InputConfiguration map[string]InputConfiguration `yaml:"input_configuration"`
	// AssignedPriority puts higher numbers first, and lifts everything upstream.
	AssignedPriority *int `yaml:"assigned_priority"`
	// FingerprintOverride stands for the code in the fingerprint, so that editing
	// the code recomputes nothing. No two transforms may have the same.
	FingerprintOverride string `yaml:"fingerprint_override"`
	Runtime             `yaml:",inline"`
	// RequiresCredentials makes it a fault to name no credentials.
	RequiresCredentials bool `yaml:"requires_credentials"`
	// Credentials names the secrets that the code needs. It never holds one.
	Credentials []string `yaml:"credentials" is:"reference"`
	Origin      Origin   `yaml:"-"`
}

// A WriteConnector delivers a result to the outside. Nothing can read from it.
type WriteConnector struct {
	ID          string `yaml:"id" is:"required"`
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	InputID     string `yaml:"input_id" is:"required"`
	// Container is where the data goes.
	Container Container `yaml:"container" is:"required,data"`
	// AssignedPriority puts higher numbers first, and lifts everything upstream.
	AssignedPriority *int `yaml:"assigned_priority"`
	// Bytes says how to format objects. It excludes records.
	Bytes *ToBytes `yaml:"bytes" is:"data"`
	// Records says how to write rows to a database. It excludes bytes.
	Records               *ToRecords             `yaml:"records" is:"data"`
	ComputeConfigurations []ComputeConfiguration `yaml:"compute_configurations"`
	Origin                Origin                 `yaml:"-"`
}

// An Application is one use of a template. Before it is linked or planned, it
// must be expanded into a [Group] with its id, whose members have the ids
// "ID__NAME". Package templates/application does that.
type Application struct {
	ID          string `yaml:"id" is:"required"`
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	// ApplicationID is the kind of application, such as "simple".
	ApplicationID string `yaml:"application_id" is:"required"`
	// Config holds the settings that this kind takes.
	Config dag.Dict `yaml:"config" is:"public"`
	Origin Origin   `yaml:"-"`
}

// Identity returns [KindReadConnector] and the id.
func (c *ReadConnector) Identity() (Kind, string) { return KindReadConnector, c.ID }

// Identity returns [KindTransform] and the id.
func (c *Transform) Identity() (Kind, string) { return KindTransform, c.ID }

// Identity returns [KindWriteConnector] and the id.
func (c *WriteConnector) Identity() (Kind, string) { return KindWriteConnector, c.ID }

// Identity returns [KindApplication] and the id.
func (c *Application) Identity() (Kind, string) { return KindApplication, c.ID }

func (c *ReadConnector) origin() *Origin  { return &c.Origin }
func (c *Transform) origin() *Origin      { return &c.Origin }
func (c *WriteConnector) origin() *Origin { return &c.Origin }
func (c *Application) origin() *Origin    { return &c.Origin }
