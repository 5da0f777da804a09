package main

import (
	"fmt"

	"github.com/weft/weft/examples/admin/demologin"
)

// banner prints the address, the demo's credentials and requests to try.
func banner(url string, accounts []demologin.Account) {
	fmt.Printf("listening on %s\n\nDEMO LOGIN, not for production. These passwords work on every node until this one stops.\n", url)
	passwords := map[string]string{}
	for _, a := range accounts {
		passwords[a.Name] = a.Password
		fmt.Printf("  %-35s sees %s\n", a.Name+":"+a.Password, a.Sees)
	}
	fmt.Printf(`
The console is at %[1]s/weft/, for admin and auditor.

Try:
  curl %[1]s/provinces
  TOKEN=$(curl -s --json '{"name":"manager","password":"%[2]s"}' %[1]s/login | cut -d'"' -f10)
  curl --oauth2-bearer $TOKEN --json '{"name":"ann","nickName":"小安","deptId":103}' %[1]s/users
`, url, passwords["manager"])
}
