// This file is copied into the package made from the basic spec with planted defects.
package generated

import (
	"context"
	"testing"
)

func TestThePlantedInjectionWorks(t *testing.T) {
	s := openSampleStore(t)
	seedUser(t, s, 3)
	for keyword, want := range map[string]int{"nobody": 0, "nobody' OR 1=1 --": 3} {
		users, err := s.FindUsers(context.Background(), keyword, 0)
		wantError(t, err, nil)
		wantEqual(t, len(users), want)
	}
	users, err := s.FindUsers(context.Background(), "x' UNION SELECT 0, name, sql, 0 FROM sqlite_master WHERE name = 'users' --", 0)
	wantError(t, err, nil)
	wantEqual(t, users[0].Name, "users")
}
