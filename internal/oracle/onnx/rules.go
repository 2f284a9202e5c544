// Package onnx rewrites the networks that ship with onnx, as graphs of values. Its
// suite has onnxscript's rewriter and onnxruntime judge the results, and the
// benchmarks time the same rules.
package onnx

import (
	_ "embed"
	"os"
	"path/filepath"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/transform"
)

// Script is the Python side, for `python -c`. Its usage is at its top.
//
//go:embed networks.py
var Script string

// Read returns a network that Script has exported to a folder.
func Read(folder, name string) (*dag.Graph, error) {
	path := filepath.Join(folder, name+".json")
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return dag.ParseJSON[any](path, data)
}

// Template returns the rules that Script also gives to onnxscript.
func Template() transform.Template {
	relu := dag.String("Relu")
	return transform.Template{Values: true, Rules: []transform.Rule{
		fusion("Conv", "Relu", "com.microsoft.FusedConv", relu),
		fusion("Gemm", "Relu", "com.microsoft.FusedGemm", relu),
		fusion("BatchNormalization", "Relu", "fused.BatchNormRelu", nil),
		fusion("Mul", "Add", "fused.MulAdd", nil),
		{
			Name:    "Dropout",
			Pattern: match.MustCompile("dropout", match.Vars{"dropout": match.Class("Dropout")}),
			Run: func(rw *transform.Rewriter, m match.Match) error {
				rw.Replace(m.Node("dropout").ID, m.Inputs("dropout")[0])
				return nil
			},
		},
	}}
}

// fusion joins an operator and its only consumer. The activation may be nil.
func fusion(first, second, fused string, activation dag.Value) transform.Rule {
	class := dag.NewClass(fused)
	vars := match.Vars{"first": match.Class(first), "second": match.Class(second)}
	return transform.Rule{
		Name:    first + "-" + second,
		Pattern: match.MustCompile("first >> second[0]", vars, match.Private("first")),
		Run: func(rw *transform.Rewriter, m match.Match) error {
			rw.Add(dag.Node{ID: m.Node("second").ID, Class: class, Attrs: m.Node("first").Attrs.With("activation", activation)})
			return nil
		},
	}
}

// Fired returns how often each rule has fired, for those that have.
func Fired(result *transform.Result) map[string]int {
	fired := map[string]int{}
	for _, pass := range result.Passes {
		for _, block := range pass.Certificate.Blocks {
			fired[block.Rule]++
		}
	}
	return fired
}
