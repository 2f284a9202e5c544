// Transformer prints an Airflow DAG file with each shell command moved from the
// worker to a host that is reached by SSH.
//
//	go run ./examples/transformer examples/dags/sales_report.py
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
)

// overSSH returns a transformer for BashOperator. What it captures is its configuration.
func overSSH(connection string) transform.Transformer {
	return transform.Transformer{Name: "over-ssh", Run: func(rw *transform.Rewriter, n dag.Node) error {
		if n.Attrs.Get("env") != nil || n.Attrs.Get("cwd") != nil {
			return errors.New("its env or cwd would not reach the host")
		}
		// The template's Settings carry over retries, pool and the like.
		rw.Add(dag.Node{
			ID:    n.ID,
			Class: airflow.Class("airflow.providers.ssh.operators.ssh.SSHOperator"),
			Attrs: dag.Dict{}.
				With("ssh_conn_id", dag.String(connection)).
				With("command", n.Attrs.Get("bash_command")).
				With("cmd_timeout", dag.Null{}),
		})
		return nil
	}}
}

func convert(ctx context.Context, path string) ([]byte, error) {
	template := transform.Template{
		Name:      "remote-shell",
		Resolvers: []transform.Resolver{resolve.Class{"BashOperator": overSSH("edge_node")}},
		Settings:  airflow.Settings(),
	}
	file, err := airflow.Read(ctx, os.DirFS(filepath.Dir(path)), filepath.Base(path), airflow.ReadOptions{})
	if err != nil {
		return nil, err
	}
	for i, g := range file.DAGs {
		result, err := transform.Apply(ctx, g, template)
		if err != nil {
			return nil, err
		}
		file.DAGs[i] = result.Graph
		file.Diagnostics = append(file.Diagnostics, result.Diagnostics...)
	}
	source, warnings, err := airflow.Write(ctx, file, airflow.WriteOptions{Template: template.Name})
	if err != nil {
		return nil, err
	}
	for _, d := range append(file.Diagnostics, warnings...) {
		log.Print(d)
	}
	return source, nil
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: transformer DAG_FILE")
	}
	source, err := convert(context.Background(), os.Args[1])
	if err == nil {
		_, err = os.Stdout.Write(source)
	}
	if err != nil {
		log.Fatal(err)
	}
}
