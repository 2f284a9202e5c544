package emr_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/templates/dataproc"
	"github.com/dagmorph/dagmorph/templates/emr"
	"github.com/dagmorph/dagmorph/transform"
)

func ExampleTemplate() {
	ctx := context.Background()
	file, err := airflow.Read(ctx, os.DirFS("../../examples/dags"), "shared_cluster.py", airflow.ReadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	toDataproc := emr.Template(emr.Config{}).Then(dataproc.Template(dataproc.Config{Region: "europe-west1"}))
	result, err := transform.Apply(ctx, file.DAGs[0], toDataproc)
	if err != nil {
		log.Fatal(err)
	}
	for _, n := range result.Graph.Nodes() {
		fmt.Println(n.ID, n.Class.ShortName())
	}
	fmt.Println(result.Verdict)
	// Output:
	// create_cluster DataprocCreateClusterOperator
	// score DataprocSubmitJobOperator
	// isomorphic
}
