// Command render renders a cluster file with the Go library: go run . cluster.yaml
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: render FILE")
	}
	text, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	engine, err := fairlead.New(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()
	response, err := engine.Render(ctx, fairlead.Input{Sources: []fairlead.Source{{Name: os.Args[1], Text: string(text)}}})
	if err != nil {
		log.Fatal(err)
	}

	for _, finding := range response.Diagnostics {
		log.Printf("%s[%s]: %s", finding.Severity, finding.Code, finding.Message)
	}
	for _, artifact := range response.Artifacts {
		fmt.Println(artifact.SHA256, artifact.ID)
	}
	if !response.OK {
		os.Exit(1)
	}
}
