package spec

import "slices"

// declareSample takes the keys of an example for the fields of the entity whose heading it stands under.
func (r *reader) declareSample(d *declaration) bool {
	s := r.scope()
	owner := s.subject
	if owner == nil || owner.name == "" || len(owner.declarations) > 0 || s.role != roleEntity && s.role != roleFields ||
		!owner.marked && (!owner.direct && owner.table == "" || !looksLikeRow(owner.name, d.fields)) || len(d.fields) < 2 {
		return false
	}
	for i, f := range d.fields {
		if !f.knownType {
			d.fields[i] = newField(f.Name, f.Pos) // a value is no type
			d.fields[i].Description = f.Description
		}
	}
	d.naming, d.form, d.sample, d.setting = owner.naming, formProse, true, settingOf(owner, s)
	r.declare(d, nil)
	return true
}

// dropSamples leaves an example to stand only for an entity whose fields nothing else gives.
func (m *model) dropSamples() {
	if !slices.ContainsFunc(m.declarations, func(d *declaration) bool { return d.sample }) {
		return
	}
	described, hasSchema := map[string]bool{}, false
	for _, d := range m.declarations {
		if !d.sample && !d.adds && len(d.fields) > 0 {
			described[m.key(d.name)], described[m.key(d.table)] = true, true
			hasSchema = hasSchema || d.form >= formTable && d.doubt == ""
		}
	}
	m.declarations = slices.DeleteFunc(m.declarations, func(d *declaration) bool {
		switch {
		case !d.sample || d.doubt != "":
			return false
		case described[m.key(d.name)] || hasSchema && !d.marked && d.table == "":
			m.skip(d.pos, "the example of "+d.name, "it is sample data")
			return true
		}
		name := entityName(d.name)
		m.ask(d.pos, name, "the fields of "+name+" are taken from an example, which may not show them all", "list its fields and their types")
		described[m.key(d.name)] = true
		return false
	})
}
