// Package bench is the Go twin of the benchmarks' ten-attribute resource.
package bench

import (
	"context"
	"fmt"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

type widget struct {
	ID          types.String  `tfsdk:"id"`
	Name        types.String  `tfsdk:"name"`
	Region      types.String  `tfsdk:"region"`
	Description types.String  `tfsdk:"description"`
	Size        types.Int64   `tfsdk:"size"`
	Ratio       types.Float64 `tfsdk:"ratio"`
	Enabled     types.Bool    `tfsdk:"enabled"`
	Tags        types.Map     `tfsdk:"tags"`
	Zones       types.List    `tfsdk:"zones"`
	Revision    types.Int64   `tfsdk:"revision"`
}

// widgets is both the resource and the API behind it, which outlives each provider instance.
type widgets struct {
	lock    sync.Mutex
	created int
	stored  map[string]widget
}

func (*widgets) Metadata(_ context.Context, _ resource.MetadataRequest, out *resource.MetadataResponse) {
	out.TypeName = "bench_widget"
}

func (*widgets) Schema(_ context.Context, _ resource.SchemaRequest, out *resource.SchemaResponse) {
	out.Schema.Attributes = map[string]schema.Attribute{
		"id":          schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
		"name":        schema.StringAttribute{Required: true},
		"region":      schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
		"description": schema.StringAttribute{Optional: true},
		"size":        schema.Int64Attribute{Optional: true},
		"ratio":       schema.Float64Attribute{Optional: true},
		"enabled":     schema.BoolAttribute{Optional: true, Computed: true, Default: booldefault.StaticBool(true)},
		"tags":        schema.MapAttribute{Optional: true, ElementType: types.StringType},
		"zones":       schema.ListAttribute{Optional: true, ElementType: types.StringType},
		"revision":    schema.Int64Attribute{Computed: true},
	}
}

func (api *widgets) put(planned widget) widget {
	api.lock.Lock()
	defer api.lock.Unlock()
	if planned.ID.IsUnknown() {
		api.created++
		planned.ID = types.StringValue(fmt.Sprint("widget-", api.created))
	}
	planned.Revision = types.Int64Value(api.stored[planned.ID.ValueString()].Revision.ValueInt64() + 1)
	api.stored[planned.ID.ValueString()] = planned
	return planned
}

func (api *widgets) Create(ctx context.Context, in resource.CreateRequest, out *resource.CreateResponse) {
	var planned widget
	out.Diagnostics.Append(in.Plan.Get(ctx, &planned)...)
	out.Diagnostics.Append(out.State.Set(ctx, api.put(planned))...)
}

func (api *widgets) Update(ctx context.Context, in resource.UpdateRequest, out *resource.UpdateResponse) {
	var planned widget
	out.Diagnostics.Append(in.Plan.Get(ctx, &planned)...)
	out.Diagnostics.Append(out.State.Set(ctx, api.put(planned))...)
}

func (api *widgets) Read(ctx context.Context, in resource.ReadRequest, out *resource.ReadResponse) {
	var id string
	out.Diagnostics.Append(in.State.GetAttribute(ctx, path.Root("id"), &id)...)
	api.lock.Lock()
	defer api.lock.Unlock()
	if found, exists := api.stored[id]; exists {
		out.Diagnostics.Append(out.State.Set(ctx, found)...)
	} else {
		out.State.RemoveResource(ctx)
	}
}

func (api *widgets) Delete(ctx context.Context, in resource.DeleteRequest, out *resource.DeleteResponse) {
	var id string
	out.Diagnostics.Append(in.State.GetAttribute(ctx, path.Root("id"), &id)...)
	api.lock.Lock()
	defer api.lock.Unlock()
	delete(api.stored, id)
}

func (*widgets) ImportState(ctx context.Context, in resource.ImportStateRequest, out *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), in, out)
}

type benchProvider struct{ api *widgets }

// NewProvider gives a provider with an empty API.
func NewProvider() provider.Provider {
	return benchProvider{&widgets{stored: map[string]widget{}}}
}

func (benchProvider) Metadata(_ context.Context, _ provider.MetadataRequest, out *provider.MetadataResponse) {
	out.TypeName = "bench"
}

func (benchProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (benchProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}

func (benchProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (p benchProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return p.api }}
}
