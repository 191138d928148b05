// Command server stands for a user's own program in a pod. With arguments it prints them, and without it serves HTTP.
package main

import (
	"fmt"
	"log"
	"net/http"
	"os"
)

func main() {
	if len(os.Args) > 1 {
		fmt.Print(os.Args[1:])
		return
	}
	log.Fatal(http.ListenAndServe(":8080", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "real ", r.URL.Path)
	})))
}
