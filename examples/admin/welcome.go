package main

import (
	"fmt"

	"github.com/weft/weft/examples/admin/demologin"
)

// welcome prints the address, the demo's credentials and requests to try.
func welcome(url string, accounts []demologin.Account) {
	fmt.Printf("listening on %s\n\nDEMO LOGIN, not for production. These passwords last until this process ends.\n", url)
	logins := map[string]string{}
	for _, a := range accounts {
		logins[a.Name] = a.Name + ":" + a.Password
		fmt.Printf("  %-35s sees %s\n", logins[a.Name], a.Sees)
	}
	fmt.Printf(`
Try:
  curl %[1]s/provinces
  curl %[1]s/provinces/330000/areas
  curl -u %[2]s %[1]s/users
  curl -u %[2]s %[1]s/users/5
  curl -u %[2]s -X PUT -d '{"nickName":"专员"}' %[1]s/users/5
`, url, logins["manager"])
}
