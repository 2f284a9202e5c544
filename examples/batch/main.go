// Batch applies one template, a built-in one with an addition, to every DAG file
// of a folder at once, and says what each DAG became.
//
//	go run ./examples/batch examples/dags
package main

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/templates/dataproc"
	"github.com/dagmorph/dagmorph/templates/emr"
	"github.com/dagmorph/dagmorph/transform"
)

func houseTemplate() transform.Template {
	pooled := transform.Transformer{Name: "shell-pool", Run: func(rw *transform.Rewriter, n dag.Node) error {
		n.Attrs = n.Attrs.With("pool", dag.String("shell"))
		rw.Add(n)
		return nil
	}}
	return emr.Template(emr.Config{}).Then(dataproc.Template(dataproc.Config{})).
		Extend(transform.Template{Resolvers: []transform.Resolver{resolve.Ancestral{"BashOperator": pooled}}})
}

func summarize(ctx context.Context, folder fs.FS) (string, error) {
	paths, err := fs.Glob(folder, "*.py")
	if err != nil {
		return "", err
	}
	template, lines := houseTemplate(), make([]string, len(paths))
	group, ctx := errgroup.WithContext(ctx)
	for i, path := range paths {
		group.Go(func() error {
			file, err := airflow.Read(ctx, folder, path, airflow.ReadOptions{})
			if err != nil {
				return err
			}
			for _, g := range file.DAGs {
				result, err := transform.Apply(ctx, g, template)
				if err != nil {
					return err
				}
				lines[i] += fmt.Sprintf("%s: %d tasks became %d, %s\n", g.Header().Name, g.Len(), result.Graph.Len(), result.Verdict)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return "", err
	}
	return strings.Join(lines, ""), nil
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: batch DAG_FOLDER")
	}
	summary, err := summarize(context.Background(), os.DirFS(os.Args[1]))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(summary)
}
