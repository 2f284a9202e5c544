// Package serverless is the source for EMR Serverless.
package serverless

import (
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/source/emr"
	"github.com/dagmorph/dagmorph/internal/platform/source/jobrun"
	"github.com/dagmorph/dagmorph/internal/platform/store"
	"github.com/dagmorph/dagmorph/templates/spark"
)

const (
	name  = "emr-serverless"
	title = "EMR Serverless"
)

// Platform returns the source.
func Platform() *source.Platform {
	const (
		operators = emr.Operators + "EmrServerless"
		sensors   = emr.Sensors + "EmrServerless"
		id        = "application_id"
	)
	return &source.Platform{
		Name: name, Title: title, Place: "application", Work: "job",
		Operators: []source.Operator{
			{Class: operators + "CreateApplicationOperator", Role: source.Creates, Read: readCreate},
			{Class: operators + "StartJobOperator", Role: source.Submits, ID: id, Read: readJob},
			{Class: sensors + "JobSensor", Role: source.Senses, ID: id, Read: readJobSensor},
			{Class: sensors + "ApplicationSensor", Role: source.Senses, ID: id, Read: readApplicationSensor},
			// The first of these extends the second.
			{Class: operators + "DeleteApplicationOperator", Role: source.Deletes, ID: id, Read: readDelete},
			{Class: operators + "StopApplicationOperator", Role: source.Changes, ID: id, Read: readStop},
		},
		Owns:     emr.Owns(name),
		Existing: jobrun.Place(title, spark.Cluster{PerJob: true}),
		Lookups:  []string{"list_applications", "get_application"},
		Stores:   []store.Store{store.S3},
		Remedies: jobrun.Remedies(),
	}
}
