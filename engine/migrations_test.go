package engine_test

import (
	"strings"
	"testing"
)

func TestCheckMissesADeletedMigration(t *testing.T) {
	p := club(t)
	p.respec("- name: string\n", "- name: string\n- age: int?\n")
	p.update()
	p.checkFinds()
	for name := range p.tree() {
		if strings.HasPrefix(name, "migrations/000002") {
			p.remove(name)
		}
	}
	p.checkFinds("migration migrations")
}
