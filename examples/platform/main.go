// Platform converts an EMR DAG file to a platform of its own, and prints it.
//
//	go run ./examples/platform examples/platform/testdata/words.py
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/templates/emr"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: platform FILE")
	}
	source, err := convert(context.Background(), os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", source)
}

func convert(ctx context.Context, path string) ([]byte, error) {
	file, err := airflow.Read(ctx, os.DirFS(filepath.Dir(path)), filepath.Base(path), airflow.ReadOptions{})
	if err != nil {
		return nil, err
	}
	findings := file.Diagnostics
	template := emr.Template(emr.Config{}).Then(serverless("europe-west1").Template(spark.Config{}))
	for i, g := range file.DAGs {
		result, err := transform.Apply(ctx, g, template)
		if err != nil {
			return nil, err
		}
		file.DAGs[i] = result.Graph
		findings = append(findings, result.Diagnostics...)
	}
	source, warnings, err := airflow.Write(ctx, file, airflow.WriteOptions{Template: "serverless"})
	for _, d := range append(findings, warnings...) {
		log.Print(d)
	}
	return source, err
}
