package main

import (
	"fmt"

	"github.com/weft/weft/examples/admin/demologin"
)

// welcome prints the address, the demo's credentials and requests to try.
func welcome(url string, accounts []demologin.Account) {
	fmt.Printf("listening on %s\n\nDEMO LOGIN, not for production. These passwords last until this process ends.\n", url)
	passwords := map[string]string{}
	for _, a := range accounts {
		passwords[a.Name] = a.Password
		fmt.Printf("  %-35s sees %s\n", a.Name+":"+a.Password, a.Sees)
	}
	fmt.Printf(`
Try:
  curl %[1]s/provinces
  curl %[1]s/provinces/330000/areas
  TOKEN=$(curl -s --json '{"name":"manager","password":"%[2]s"}' %[1]s/login | cut -d'"' -f10)
  curl --oauth2-bearer $TOKEN %[1]s/users
  curl --oauth2-bearer $TOKEN -X PUT --json '{"nickName":"专员"}' %[1]s/users/5
  curl --oauth2-bearer $TOKEN --json '{"title":"Hi","content":"<b>Hi</b><script>x()</script>"}' %[1]s/notices  # twice
  curl --referer https://elsewhere.example %[1]s/avatars/default.svg
`, url, passwords["manager"])
}
