package offline_test

import (
	"fmt"
	"testing"

	"coding-agent/engine"
	"coding-agent/engine/internal/spectest"
	"coding-agent/engine/offline"
	"coding-agent/spec"
)

// BenchmarkRender is the flow in memory, for profiling. BenchmarkBesideSqlc times whole processes.
func BenchmarkRender(b *testing.B) {
	for _, tables := range []int{1, 100, 1000} {
		request := engine.Request{
			Sources: []spec.Source{{Name: "spec.md", Data: []byte(spectest.Workload(tables)["spec.md"])}},
			Options: engine.Options{Profile: "clean", NoTests: true},
		}
		b.Run(fmt.Sprint(tables), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := engine.Render(b.Context(), offline.New(), request); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
