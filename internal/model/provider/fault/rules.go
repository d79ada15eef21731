package fault

import (
	"net/http"
	"regexp"
	"slices"
	"sync"

	"bob/internal/base/llm"
)

// rule classifies an error that has one of its codes, or that matches its words.
type rule struct {
	class llm.FailureClass
	codes []string
	words *regexp.Regexp
	// lineage, if set, limits the rule to the models that match it.
	lineage *regexp.Regexp
	hint    string
}

const (
	keyHint     = "check the key or login, and that it is for this endpoint, plan and region"
	balanceHint = "add credit to the account"
	modelHint   = "check the model's id and the provider's base_url"
)

var re = regexp.MustCompile

// rules are tried in order. Where vendors use the same words, the narrower rule comes first.
var rules = sync.OnceValue(func() []rule {
	return []rule{
		{class: llm.Permanent, codes: []string{"1113"}, words: re(`no resource package`),
			hint: "a Z.ai coding-plan key works only at the coding-plan endpoint, https://api.z.ai/api/coding/paas/v4; " +
				"a metered key needs credit"},
		{class: llm.Permanent, codes: []string{"1309"}, hint: "renew the plan"},
		{class: llm.Permanent, codes: []string{"1311"}, hint: "choose a model that the plan includes"},
		{class: llm.Permanent, words: re(`only available for coding agents`),
			hint: "this plan admits only the vendor's listed clients; use kind kimi-cli, or a platform key"},
		{class: llm.Permanent, words: re(`function tools with reasoning_effort`),
			hint: "use kind openai-responses, or set reasoning_effort to none in params"},
		{class: llm.Permanent, words: re(`does not support tools|support tool use|--jinja|--enable-auto-tool-choice`),
			hint: "turn on tool calls in the server, or give the model tools: text"},
		{class: llm.Permanent, words: re(`data retention`), hint: "this model needs data retention turned on for the account"},
		{class: llm.Permanent, codes: []string{"1210"}, words: re(`invalid temperature`),
			hint: "check the model's params and max_output"},

		{class: llm.Overflow, codes: []string{"1261"}, words: re(`maximum context length|context[_ ]length[_ ]exceeded|` +
			`prompt (is )?too long|prompt exceeds max|exceeded model token limit|context window exceeds|range of input length|` +
			`exceeds? (the )?(available |model's )?context|exceed_context_size|input token count.*exceeds|` +
			`greater than the context length|context (the )?overflows|context size has been exceeded|` +
			`longer than the maximum model length|request[_ ]too[_ ]large|ran out of room|input exceeds the maximum length|` +
			`increase the physical batch size|larger than the max context size`)},
		{class: llm.Permanent, hint: "lower the model's max_output",
			words: re(`(invalid|range of) max_tokens|` +
				`max_(completion_|output_)?tokens(: \d+ >| is too large: \d+\. this model supports)`)},

		{class: llm.QuotaSpent, words: re(`spend_limit|specified api usage limits`),
			hint: "raise the account's spending limit, or wait for it to reset"},
		{class: llm.QuotaSpent, codes: []string{"1304", "1308", "1310", "2056"}, words: re(`usage[_ ]limit|hit your [\w -]*limit|` +
			`(hour|week|month) allocated quota|perday|per-day|per day`)},

		// Alibaba and Google describe a rate limit in the words that OpenAI uses for an empty balance.
		{class: llm.Transient, words: re(`insufficient_quota`), lineage: re(`qwen|dashscope|aliyun`)},
		{class: llm.Transient, words: re(`#token-limit|allocated quota exceeded`)},
		{class: llm.Permanent, codes: []string{"1008"}, hint: balanceHint, words: re(`insufficient[_ ](balance|quota|credits)|` +
			`exceeded_current_quota|arrearage|credit[_ ]balance|billing_error|credits are depleted`)},

		{class: llm.Transient, codes: []string{"1002"}, lineage: re(`minimax`)},
		{class: llm.Transient, codes: []string{"1302", "1303", "1305", "1313"},
			words: re(`rate[_ ]limit|overloaded|slow_down|resource_exhausted`)},

		{class: llm.Permanent, hint: "the provider does not serve this region or network",
			words: re(`unsupported_country|location is not supported|not available in your (region|country)|request not allowed`)},
		{class: llm.Permanent, hint: "log in to the vendor's program again",
			words: re(`not logged in|run /login|(log|sign) in again|oauth token`)},
		{class: llm.Permanent, codes: []string{"1000", "1001", "1002", "1003", "1004"}, lineage: re(`glm|z\.ai|bigmodel`),
			hint: keyHint},
		{class: llm.Permanent, codes: []string{"1004", "2049"}, hint: keyHint,
			words: re(`authentication[_ ](error|fail)|(invalid|incorrect|valid)[_ ]api[_ ]key|api key not valid`)},
		{class: llm.Permanent, codes: []string{"1211"}, hint: modelHint,
			words: re(`model_?not_?found|not_found_error|supported api model names|no longer available|no endpoints found|` +
				`model not exist|unknown model|not a valid model|issue with the selected model|` +
				`is not configured in config|model is not supported`)},

		{class: llm.Refused, codes: []string{"1301", "1026", "1027"}, words: re(`content exists risk|content_(filter|policy)|` +
			`data_?inspection_?failed|moderation|flagged|invalid_prompt`)},
	}
})

// failedFinishes are the reasons for ending a reply that leave it unusable.
var failedFinishes = map[string]llm.FailureClass{
	"error":                         llm.Transient,
	"abort":                         llm.Transient,
	"aborted":                       llm.Transient,
	"cancelled":                     llm.Transient,
	"failed":                        llm.Transient,
	"network_error":                 llm.Transient,
	"insufficient_system_resource":  llm.Transient,
	"malformed_function_call":       llm.Transient,
	"schema_enforcement_failed":     llm.Transient,
	"model_context_window_exceeded": llm.Overflow,
	"content_filter":                llm.Refused,
	"filtered":                      llm.Refused,
	"sensitive":                     llm.Refused,
	"refusal":                       llm.Refused,
	"safety":                        llm.Refused,
	"recitation":                    llm.Refused,
	"prohibited_content":            llm.Refused,
}

func matchRule(p parsedError, lineage string) rule {
	// OpenRouter sends this while other calls in flight have reserved the credit.
	if p.status == http.StatusPaymentRequired && p.hasRetryAfter {
		return rule{class: llm.Transient}
	}
	for _, r := range rules() {
		matches := slices.Contains(r.codes, p.code) || r.words != nil && r.words.MatchString(p.evidence)
		if matches && (r.lineage == nil || r.lineage.MatchString(lineage)) {
			return r
		}
	}
	return ruleForStatus(p)
}

var invalidRequest = re(`invalid_request`)

func ruleForStatus(p parsedError) rule {
	switch p.status {
	case http.StatusUnauthorized:
		return rule{class: llm.Permanent, hint: keyHint}
	case http.StatusPaymentRequired:
		return rule{class: llm.Permanent, hint: balanceHint}
	case http.StatusForbidden:
		// A web page means that a firewall rejected the code in this one prompt.
		if p.isWebPage {
			return rule{class: llm.Refused}
		}
		return rule{class: llm.Permanent, hint: keyHint}
	case http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusGone:
		return rule{class: llm.Permanent, hint: modelHint}
	case http.StatusRequestEntityTooLarge:
		return rule{class: llm.Overflow}
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooEarly, http.StatusTooManyRequests:
		return rule{class: llm.Transient}
	}
	switch {
	case p.status/100 == 4, p.status < 300 && invalidRequest.MatchString(p.evidence):
		return rule{class: llm.Refused}
	case p.status/100 == 2 && p.isWebPage:
		return rule{class: llm.Transient, hint: "a proxy answered, or base_url is not the API's address"}
	default:
		return rule{class: llm.Transient}
	}
}
