package dag_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/dagmorph/dagmorph/dag"
)

func Example() {
	var b dag.Builder
	b.Add(dag.Node{ID: "test", Class: dag.NewClass("ci.GoTest", "ci.Test")})
	b.Add(dag.Node{ID: "compile", Class: dag.NewClass("ci.GoBuild")})
	b.Add(dag.Node{ID: "notify", Class: dag.NewClass("ci.Mail"), Trigger: dag.OneFailed})
	b.Chain("compile", "test", "notify")
	g, err := b.Build()
	if err != nil {
		log.Fatal(err)
	}
	for i, n := range g.Nodes() {
		fmt.Println(n.ID, n.Class.Is("ci.Test"), n.Trigger, g.Parents(i))
	}
	// Output:
	// compile false all_success []
	// test true all_success [0]
	// notify false one_failed [1]
}

func ExampleBuilder_Build() {
	var b dag.Builder
	b.Add(dag.Node{ID: "hen", Pos: dag.Pos{File: "farm.yaml", Line: 3}})
	b.Add(dag.Node{ID: "egg"})
	b.Chain("hen", "egg", "hen")
	_, err := b.Build()
	fmt.Println(err)
	// Output:
	// farm.yaml:3: error: the dependencies form a cycle: hen -> egg -> hen [cycle]
	//   Remove one of these dependencies.
}

func ExampleGraph_Inputs() {
	var b dag.Builder
	b.Add(dag.Node{ID: "staff"})
	b.Add(dag.Node{ID: "join"})
	b.AddEdge(dag.Edge{From: "staff", To: "join", In: "manager"})
	b.AddEdge(dag.Edge{From: "staff", To: "join", In: "employee"})
	g, err := b.Build()
	if err != nil {
		log.Fatal(err)
	}
	join, _ := g.Index("join")
	for _, e := range g.Inputs(join) {
		fmt.Println(e.From, "as", e.In)
	}
	// Output:
	// staff as employee
	// staff as manager
}

func ExampleReplace() {
	url := dag.Join(dag.String("https://"), dag.Ref{Node: "provision", Key: "host"}, dag.String("/health"))
	fmt.Println(url)
	fmt.Println(dag.Replace(url, func(v dag.Value) dag.Value {
		if ref, ok := v.(dag.Ref); ok && ref.Key == "host" {
			return dag.String("localhost")
		}
		return nil
	}))
	// Output:
	// "https://" + provision.output("host") + "/health"
	// "https://localhost/health"
}

func ExampleParseJSON() {
	type budget struct{ Minutes int }
	var b dag.Builder
	b.Add(dag.Node{ID: "build", Payload: budget{5}})
	g, err := b.Build()
	if err != nil {
		log.Fatal(err)
	}
	data, err := json.Marshal(g)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(data))

	if g, err = dag.ParseJSON[budget]("ci.json", data); err != nil {
		log.Fatal(err)
	}
	fmt.Println(g.Node(0).Payload.(budget).Minutes)
	// Output:
	// {"version":1,"nodes":[{"id":"build","payload":{"Minutes":5}}]}
	// 5
}

func ExampleValueOf() {
	type conv struct {
		Strides []int `json:"strides"`
		Group   int   `json:"group"`
	}
	v, err := dag.ValueOf(conv{Strides: []int{2, 2}, Group: 1})
	if err != nil {
		log.Fatal(err)
	}
	n := dag.Node{ID: "conv", Attrs: v.(dag.Dict)}
	fmt.Println(n.Attrs)
	fmt.Println(dag.As[[]int](n.Attrs.Get("strides")))
	// Output:
	// {strides: [2, 2], group: 1}
	// [2 2] <nil>
}

func ExampleGraph_Builder() {
	var first dag.Builder
	first.Add(dag.Node{ID: "build"})
	g, err := first.Build()
	if err != nil {
		log.Fatal(err)
	}
	b := g.Builder()
	b.Add(dag.Node{ID: "test"})
	b.Chain("build", "test")
	longer, err := b.Build()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(g.Len(), longer.Len())
	// Output: 1 2
}
