package pipeline

import "time"

// A Container is a place that holds data: exactly one of a table, a query, a
// location, or Python code that fetches the data.
type Container struct {
	// Connection names the database or object store. It never holds a password.
	Connection string `yaml:"connection" is:"reference"`
	// Table is a table of the connection, with its schema if need be.
	Table string `yaml:"table" is:"choice"`
	// Query is SQL whose rows a read connector takes.
	Query Code `yaml:"query" is:"choice" code:"sql"`
	// Location is the URL or path under which objects lie.
	Location string `yaml:"location" is:"choice,public"`
	// Python is the code of a custom connector.
	Python Code `yaml:"python" is:"choice" code:"py"`
	// Engine is what reads or writes the files of a location. The default is spark.
	// With duckdb, the connection is a DuckDB database.
	Engine string `yaml:"engine" enum:"spark,duckdb"`
	// Options holds further settings of the source or destination.
	Options map[string]string `yaml:"options" is:"public"`
}

// A Pattern chooses objects by name, in exactly one way.
type Pattern struct {
	Glob   string `yaml:"glob" is:"choice,short"`
	Regex  string `yaml:"regex" is:"choice"`
	Prefix string `yaml:"prefix" is:"choice"`
	Exact  string `yaml:"exact" is:"choice"`
}

// PartitionBy says what makes a partition, in exactly one way.
type PartitionBy struct {
	// Column gives each of its values a partition, and NULL too.
	Column string `yaml:"column" is:"choice"`
	// File gives each file a partition.
	File bool `yaml:"file" is:"choice"`
}

// A Periodical is a schedule: a period or a cron expression.
type Periodical struct {
	// Period is the time between two reads, such as 15m, 6h or 1d.
	Period time.Duration `yaml:"period" is:"choice,short,natural"`
	// Offset delays each read from the start of its period.
	Offset time.Duration `yaml:"offset" is:"natural"`
	// Cron is a cron expression of five fields, or a preset such as @daily.
	Cron string `yaml:"cron" is:"choice,short"`
}

// FromBytes says how objects are parsed into rows.
type FromBytes struct {
	Format string `yaml:"format" is:"short" enum:"csv,xsv,json,parquet,avro,orc,text"`
	// Delimiter separates the fields of csv and xsv.
	Delimiter string `yaml:"delimiter"`
	// Header tells that the first line names the columns.
	Header bool `yaml:"header"`
	// Parser is Python code that parses a format of your own.
	Parser Code     `yaml:"parser" code:"py"`
	Schema []Column `yaml:"schema"`
}

// FromRecords describes the rows that are read from a database.
type FromRecords struct {
	// Schema lists the columns to read. Without it, all are read.
	Schema []Column `yaml:"schema"`
}

// ToBytes says how rows are formatted as objects.
type ToBytes struct {
	Format string `yaml:"format" is:"short" enum:"csv,xsv,json,parquet,avro,orc,text"`
	// Delimiter separates the fields of csv and xsv.
	Delimiter string `yaml:"delimiter"`
	// Header adds a first line that names the columns.
	Header      bool   `yaml:"header"`
	Compression string `yaml:"compression" enum:"gzip,snappy,zstd"`
}

// ToRecords says how rows are written to a database.
type ToRecords struct {
	// Mode says what becomes of the rows already there. The default is replace.
	// With replace_partitions, only those of partitions that have changed go.
	Mode string `yaml:"mode" enum:"replace,append,replace_partitions"`
	// Schema lists the columns to write. Without it, all are written.
	Schema []Column `yaml:"schema"`
}

// A Column is one column of a schema.
type Column struct {
	Name string `yaml:"name" is:"required,short"`
	// Type is the column's type, as the database spells it.
	Type string `yaml:"type"`
}

// A ComputeConfiguration overrides the resources of one stage of a connector.
type ComputeConfiguration struct {
	Stage   string `yaml:"stage" is:"required" enum:"list,read,parse,write"`
	Runtime `yaml:",inline"`
	// SparkConf holds Spark properties.
	SparkConf map[string]string `yaml:"spark_conf" is:"public"`
}
