package emr

import (
	"fmt"
	"math/rand/v2"

	"github.com/dagmorph/dagmorph/dag"
)

const (
	serverlessOperators = "airflow.providers.amazon.aws.operators.emr.EmrServerless"
	serverlessSensors   = "airflow.providers.amazon.aws.sensors.emr.EmrServerless"
)

// randomJobRuns is like randomPipeline, for EMR Serverless. What EMR on EKS can do
// is a part of that.
func randomJobRuns(seed uint64, size int) *pipeline {
	p := &pipeline{Rand: rand.New(rand.NewPCG(seed, uint64(size))), above: map[string]map[string]bool{}, outputs: seed%3 == 0}
	for len(p.ids) < size {
		switch kind := p.IntN(20); {
		case kind < 3:
			p.user()
		case kind == 3 && p.IntN(2) == 0 && !p.chosen:
			p.branch()
		case len(p.clusters) == 0 || kind == 3:
			p.application()
		case kind < 11 || len(p.adds) == 0 && kind < 15:
			p.startJob()
		case kind < 16 && len(p.adds) > 0:
			p.watchJob()
		case kind == 16:
			p.onApplication("sense", serverlessSensors+"ApplicationSensor", pick(p, p.clusters...), nil)
		case kind == 17:
			p.onApplication("stop", serverlessOperators+"StopApplicationOperator", pick(p, p.clusters...), p.maybeForced())
		case len(p.ids) > size-3:
			if c := pick(p, p.clusters...); c.creator != "" {
				c.awaitedEnd = true
				p.onApplication("terminate", serverlessOperators+"DeleteApplicationOperator", c, p.maybeForced())
			}
		}
	}
	return p
}

func (p *pipeline) application() {
	c := &randomCluster{id: dag.String(fmt.Sprint("app-", len(p.clusters)))}
	p.clusters = append(p.clusters, c)
	if p.IntN(3) > 0 {
		c.creator = p.task("create", serverlessOperators+"CreateApplicationOperator", "", nil, "")
		c.id = dag.Concat{dag.Ref{Node: c.creator}}
	}
}

func (p *pipeline) maybeForced() dag.Dict {
	return dag.Dict{{Key: "force_stop", Value: dag.Bool(p.IntN(2) == 0)}}
}

func (p *pipeline) onApplication(kind, class string, c *randomCluster, attrs dag.Dict) string {
	attrs = attrs.With("application_id", c.id)
	return p.task(kind, class, c.creator, attrs, attrs.Without("job_driver").String())
}

func (p *pipeline) startJob() {
	c := pick(p, p.clusters...)
	if c.awaitedEnd { // such a DAG cannot work
		return
	}
	script := dag.Dict{{Key: "entryPoint", Value: dag.String(fmt.Sprintf("s3://jobs/j%d.py", len(p.adds)))}}
	id := p.onApplication("job", serverlessOperators+"StartJobOperator", c, dag.Dict{
		{Key: "job_driver", Value: dag.Dict{{Key: "sparkSubmit", Value: script}}},
		{Key: "wait_for_completion", Value: dag.Bool(p.IntN(2) == 0)},
	})
	p.adds = append(p.adds, randomAdd{id, c, 1})
}

func (p *pipeline) watchJob() {
	job := pick(p, p.adds[len(p.adds)-1], pick(p, p.adds...))
	attrs := dag.Dict{{Key: "application_id", Value: job.cluster.id}, {Key: "job_run_id", Value: dag.Concat{dag.Ref{Node: job.id}}}}
	if p.IntN(8) == 0 {
		attrs = attrs.With("target_states", stateList(pick(p, "SUCCESS FAILED", "SUCCESS RUNNING")))
	}
	p.task("watch", serverlessSensors+"JobSensor", job.id, attrs, attrs.String())
}
