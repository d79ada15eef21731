package fleet

import (
	"encoding/json"
	"slices"
	"strings"

	"bob/internal/config/yamlfile"
)

func readModel(v *yamlfile.Value, providers catalog[Provider]) *Model {
	refuseInlineKey(v)
	v.Only("provider", "id", "family", "tier", "context", "max_output", "price", "tools", "coordinates", "params", "tokens_per_run")
	m := &Model{
		Name:         v.Key(),
		Provider:     providers.find(v.Get("provider")),
		ID:           readName(v.Get("id"), "give the provider's own name for the model"),
		Family:       strings.ToLower(readName(v.Get("family"), "name the model's lineage, such as deepseek, glm or qwen")),
		Tier:         yamlfile.Choice(v.Get("tier"), "", Commodity, Local, Frontier),
		Tools:        yamlfile.Choice(v.Get("tools"), NativeTools, NativeTools, TextTools),
		Coordinates:  yamlfile.Choice(v.Get("coordinates"), Thousandths, Thousandths, Pixels),
		Params:       readParams(v.Get("params")),
		TokensPerRun: int64(readCount(v.Get("tokens_per_run"), 0)),
	}
	m.Context, m.MaxOutput = readWindow(v, m.Tier)
	if m.Provider == nil {
		return m
	}
	m.Price = readPrice(v.Get("price"), m.Provider.Kind)
	if m.Price == nil && m.Tier != "" && m.Metered() {
		v.Get("price").Missing("give USD per million tokens, as in price: {input: 0.30, output: 1.20}, " +
			"since an unknown price is never taken as zero")
	}
	if m.Provider.Kind.IsCLI() {
		if m.Tools == NativeTools {
			refuse(v.Get("tools"), "is always text for a CLI kind; remove it")
		}
		m.Tools = TextTools
		refuse(v.Get("params"), "is only for HTTP kinds; remove it")
	}
	return m
}

func readName(v *yamlfile.Value, hint string) string {
	name := v.RequireText(hint)
	if !isPrintable(name) {
		v.Failf("cannot be shown; use printable characters on one line")
	}
	return name
}

// readWindow returns the model's context size and output limit, in tokens.
func readWindow(model *yamlfile.Value, tier Tier) (context, maxOutput int) {
	context = 128_000
	if tier == Local {
		context = 32_000
	}
	context = readCount(model.Get("context"), context)
	maxOutput = readCount(model.Get("max_output"), max(min(8000, context/4), 1))
	if maxOutput >= context && !model.Get("context").Failed() {
		model.Get("max_output").Failf("is %d, which leaves no room for a prompt in a context of %d; lower it, or raise context",
			maxOutput, context)
	}
	return context, maxOutput
}

// reservedParams are the fields of a request that the user may not set, because they carry the conversation or
// limit what a call can cost.
var reservedParams = []string{"model", "messages", "input", "tools", "stream", "max_tokens", "max_completion_tokens", "max_output_tokens", "n"}

func readParams(v *yamlfile.Value) map[string]json.RawMessage {
	refuseInlineKey(v)
	if len(v.Fields()) == 0 {
		return nil
	}
	params := map[string]json.RawMessage{}
	for _, field := range v.Fields() {
		if name := strings.ToLower(field.Key()); slices.Contains(reservedParams, name) {
			hint := "remove it"
			if strings.HasPrefix(name, "max_") {
				hint = "use the model's max_output instead"
			}
			field.Failf("is set by bob; %s", hint)
		}
		params[field.Key()] = field.JSON()
	}
	return params
}

func readPrice(v *yamlfile.Value, kind Kind) *Price {
	if !v.Present() {
		return nil
	}
	v.Only("input", "cached", "cache_write", "output", "long")
	p := &Price{Rates: readRates(v, kind)}
	if long := v.Get("long"); long.Present() {
		long.Only("above", "input", "cached", "cache_write", "output")
		p.LongAbove = int64(readCount(require(long.Get("above"), "give the prompt size in tokens over which these rates apply"), 0))
		p.Long = readRates(long, kind)
	}
	return p
}

func readRates(v *yamlfile.Value, kind Kind) Rates {
	const hint = "give USD per million tokens, since an unknown price is never taken as zero"
	input := require(v.Get("input"), hint).Number(0)
	cacheWrite := input
	if kind == Anthropic || kind == OpenAIResponses {
		// The vendors of these protocols charge a quarter more for writing to the cache.
		cacheWrite *= 1.25
	}
	return Rates{
		Input:      input,
		Cached:     v.Get("cached").Number(input),
		CacheWrite: v.Get("cache_write").Number(cacheWrite),
		Output:     require(v.Get("output"), hint).Number(0),
	}
}
