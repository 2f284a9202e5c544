package draw

import (
	"bytes"
	"context"
	"os/exec"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// SVG returns a picture of g, drawn by the program "dot" of Graphviz, which
// must be on PATH. Unless ctx ends first, its error is a [dag.Diagnostic].
func SVG(ctx context.Context, g *dag.Graph, options Options) ([]byte, error) {
	program, err := exec.LookPath("dot")
	if err != nil {
		return nil, dag.Errorf(dag.Pos{}, "graphviz-missing", `SVG is drawn by Graphviz, whose program "dot" is not on PATH`).
			WithRemedy("Install Graphviz (`apt install graphviz`, `brew install graphviz`), or ask for DOT or Mermaid, which need no other program.")
	}
	var complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, program, "-Tsvg")
	cmd.Stdin = strings.NewReader(DOT(g, options))
	cmd.Stderr = &complaints
	picture, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, dag.Errorf(dag.Pos{}, "graphviz-failed", "%s failed (%v): %s", program, err, bytes.TrimSpace(complaints.Bytes())).
			WithRemedy("Ask for DOT or Mermaid instead, or close some groups to make the picture smaller.")
	}
	return picture, nil
}
