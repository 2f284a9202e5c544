package pipeline

import "github.com/dagmorph/dagmorph/dag"

// An InputConfiguration prepares one input of a transform. Metadata is added to
// the input and to each component of UnionAll, their columns are matched by name,
// and the filters then choose among all the partitions and rows.
type InputConfiguration struct {
	// Alias is the name under which the code receives the input.
	Alias string `yaml:"alias"`
	// Metadata lists columns to add, each named as it is here. The ids and the
	// fingerprint are those of the component that a row came from.
	Metadata []string `yaml:"metadata" enum:"data_service_id,dataflow_id,component_id,fingerprint,run_id,processed_at,partition"`
	// PartitionFilters must all hold for the data that the code sees.
	PartitionFilters []PartitionFilter `yaml:"partition_filters"`
	// UnionAll lists further components whose rows follow the input's.
	// Duplicates are kept.
	UnionAll []string `yaml:"union_all"`
}

// A PartitionFilter compares a column with a value or with another column.
type PartitionFilter struct {
	Column string `yaml:"column" is:"required"`
	// Operator is the comparison. The default is =.
	Operator string `yaml:"operator" enum:"=,!=,<,<=,>,>=,in,not in"`
	// Value is a text, number or boolean; for in and not in, a list of them.
	Value       dag.Value `yaml:"value" is:"choice"`
	OtherColumn string    `yaml:"other_column" is:"choice"`
}

// A Runtime says where code runs. What a transform leaves unset comes from its
// data service, then from the site, and is otherwise the platform's choice.
type Runtime struct {
	ContainerImage    *Image `yaml:"container_image"`
	DriverSize        Size   `yaml:"driver_size" enum:"small,medium,large,x-large"`
	ExecutorSize      Size   `yaml:"executor_size" enum:"small,medium,large,x-large"`
	NumberOfExecutors int    `yaml:"number_of_executors" is:"natural"`
}

// An Image is a container image, chosen in exactly one way.
type Image struct {
	// URL is the image's name in a registry.
	URL string `yaml:"url" is:"choice,short,public"`
	// Label names one of the site's images.
	Label string `yaml:"label" is:"choice"`
	// Native chooses the platform's own Spark image.
	Native bool `yaml:"native" is:"choice"`
	// Runtime is the version of Spark, such as "3.5".
	Runtime string `yaml:"runtime"`
}

// A Size is the size of a Spark driver or executor.
type Size string

// The sizes.
const (
	Small  Size = "small"
	Medium Size = "medium"
	Large  Size = "large"
	XLarge Size = "x-large"
)
