package app

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"text/template"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
)

//go:embed deployment.yaml
var deploymentTemplate string

type deployment struct {
	Name, Namespace, Image string
	Controllers            []string
}

func manifestsCommand(choose func() (controllers, error)) *cobra.Command {
	var d deployment
	cmd := &cobra.Command{
		Use:   "manifests --image IMAGE",
		Short: "Print the CRDs, the RBAC and the Deployment, for kubectl apply",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			chosen, err := choose()
			if err != nil {
				return err
			}
			text, err := d.render(chosen)
			if err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(text)
			return err
		},
	}
	cmd.Flags().StringVar(&d.Image, "image", "", "an image whose entry point is this program")
	cmd.Flags().StringVar(&d.Namespace, "namespace", "podsim-system", "where to deploy it")
	return cmd
}

func (d deployment) render(chosen controllers) ([]byte, error) {
	if d.Image == "" {
		return nil, errors.New("--image is needed")
	}
	if problems := validation.IsDNS1123Label(d.Namespace); len(problems) > 0 {
		return nil, fmt.Errorf("--namespace %q: %s", d.Namespace, problems[0])
	}
	var out bytes.Buffer
	for _, c := range chosen {
		for _, folder := range []string{"config/crd", "config/rbac"} {
			if err := appendFolder(&out, c.manifests, folder); err != nil {
				return nil, err
			}
		}
	}
	d.Name, d.Controllers = deploymentName(chosen), chosen.names()
	tmpl := template.Must(template.New("deployment").Funcs(template.FuncMap{"join": strings.Join}).Parse(deploymentTemplate))
	err := tmpl.Execute(&out, d)
	return out.Bytes(), err
}

// appendFolder relies on controller-gen, which begins each file with a document marker.
func appendFolder(out *bytes.Buffer, files fs.FS, folder string) error {
	names, err := fs.Glob(files, folder+"/*.yaml")
	if err != nil {
		return err
	}
	for _, name := range names {
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		out.Write(text)
	}
	return nil
}
