package tether

func watch(_, _ string) (release func()) { return func() {} }
