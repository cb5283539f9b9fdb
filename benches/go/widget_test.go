package bench

import (
	_ "embed"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
)

//go:embed create.tf
var create string

//go:embed update.tf
var update string

// The driver proves the plan empty after each configuration, and destroys at the end.
func TestLifecycle(t *testing.T) {
	resource.UnitTest(t, resource.TestCase{
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
			"bench": providerserver.NewProtocol6WithError(NewProvider()),
		},
		Steps: []resource.TestStep{
			{Config: create},
			{Config: update},
			{ResourceName: "bench_widget.w", ImportState: true, ImportStateVerify: true},
		},
	})
}
