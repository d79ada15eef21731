package provider_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
)

// openAIError returns an error body in OpenAI's format.
func openAIError(code, message string) string {
	return fmt.Sprintf(`{"error":{"code":%q,"message":%q}}`, code, message)
}

// anthropicError returns an error body in Anthropic's format.
func anthropicError(kind, message string) string {
	return fmt.Sprintf(`{"type":"error","error":{"type":%q,"code":null,"message":%q}}`, kind, message)
}

func miniMaxError(code int, message string) string {
	return fmt.Sprintf(`{"choices":null,"base_resp":{"status_code":%d,"status_msg":%q}}`, code, message)
}

func googleError(code int, status, message, details string) string {
	return fmt.Sprintf(`[{"error":{"code":%d,"status":%q,"message":%q,"details":[%s]}}]`, code, status, message, details)
}

func numericError(code int, message string) string {
	return fmt.Sprintf(`{"error":{"code":%d,"message":%q}}`, code, message)
}

const overQuota = "You exceeded your current quota, please check your plan and billing details."

var errorResponses = map[string][]struct {
	status int
	body   string
	class  llm.FailureClass
	hint   string
}{
	"deepseek": {
		{401, anthropicError("authentication_error", "Authentication Fails, Your api key: ****abcd is invalid"), llm.Permanent, "key"},
		{402, openAIError("invalid_request_error", "Insufficient Balance"), llm.Permanent, "credit"},
		{402, `{"error":"Insufficient Balance"}`, llm.Permanent, "credit"},
		{429, openAIError("", "Too many concurrent requests"), llm.Transient, ""},
		{503, "", llm.Transient, ""},
		{400, openAIError("invalid_request_error", "This model's maximum context length is 1048576 tokens."), llm.Overflow, ""},
		{400, openAIError("invalid_request_error", "The supported API model names are deepseek-flash, but you passed x."), llm.Permanent, "id"},
		{400, openAIError("invalid_request_error", "Content Exists Risk"), llm.Refused, ""},
		{400, openAIError("invalid_request_error", "Invalid max_tokens value"), llm.Permanent, "max_output"},
	},
	"glm": {
		{401, openAIError("1002", "Invalid token"), llm.Permanent, "key"},
		{200, `{"code":1001,"msg":"No token in the header","success":false}`, llm.Permanent, "key"},
		{429, openAIError("1113", "Insufficient balance or no resource package. Please recharge."), llm.Permanent, "coding-plan endpoint"},
		{429, numericError(1113, "余额不足"), llm.Permanent, "coding-plan endpoint"},
		{429, anthropicError("rate_limit_error", "[1113][Insufficient balance][2026]"), llm.Permanent, "coding-plan endpoint"},
		{429, openAIError("1302", "High concurrency"), llm.Transient, ""},
		{429, openAIError("1303", "High frequency"), llm.Transient, ""},
		{200, openAIError("1305", "Busy"), llm.Transient, ""},
		{429, openAIError("1313", "Fair use"), llm.Transient, ""},
		{429, openAIError("1308", "Usage limit reached for 5 hour."), llm.QuotaSpent, ""},
		{429, anthropicError("rate_limit_error", "[1310][Weekly/Monthly Limit Exhausted][2026]"), llm.QuotaSpent, ""},
		{429, openAIError("1309", "Your package has expired"), llm.Permanent, "renew"},
		{429, openAIError("1311", "Not in your plan"), llm.Permanent, "plan"},
		{400, openAIError("1261", "Too much"), llm.Overflow, ""},
		{400, openAIError("", "Prompt exceeds max length"), llm.Overflow, ""},
		{400, openAIError("1211", "No such thing"), llm.Permanent, "id"},
		{400, openAIError("1210", "Thinking cannot be disabled"), llm.Permanent, "params"},
		{400, openAIError("1301", "Unsafe"), llm.Refused, ""},
	},
	"kimi": {
		{401, anthropicError("invalid_authentication_error", "Invalid Authentication"), llm.Permanent, "key"},
		{429, anthropicError("exceeded_current_quota_error", "Your account is suspended"), llm.Permanent, "credit"},
		{403, anthropicError("exceeded_current_quota_error", "Your account is suspended"), llm.Permanent, "credit"},
		{402, anthropicError("", "We cannot verify your membership"), llm.Permanent, ""},
		{429, anthropicError("engine_overloaded_error", "Try later"), llm.Transient, ""},
		{429, anthropicError("rate_limit_reached_error", "Too fast"), llm.Transient, ""},
		{403, anthropicError("access_terminated_error", "You've reached your usage limit for this billing cycle."), llm.QuotaSpent, ""},
		{403, anthropicError("permission_error", "You've reached your weekly usage limit."), llm.QuotaSpent, ""},
		{429, anthropicError("rate_limit_error", "You've reached your usage limit."), llm.QuotaSpent, ""},
		{403, anthropicError("access_terminated_error", "Kimi For Coding is only available for Coding Agents"), llm.Permanent, "kimi-cli"},
		{400, anthropicError("invalid_request_error", "Your request exceeded model token limit: 262144"), llm.Overflow, ""},
		{400, anthropicError("invalid_request_error", "invalid temperature: only 1 is allowed for this model"), llm.Permanent, "params"},
		{404, anthropicError("resource_not_found_error", "Not found the model"), llm.Permanent, "id"},
		{400, anthropicError("content_filter", "High risk"), llm.Refused, ""},
	},
	"minimax": {
		{200, miniMaxError(1004, "login fail"), llm.Permanent, "key"},
		{200, miniMaxError(1008, "no funds"), llm.Permanent, "credit"},
		{429, miniMaxError(1008, "no funds"), llm.Permanent, "credit"},
		{500, anthropicError("api_error", "insufficient balance (1008)"), llm.Permanent, "credit"},
		{200, miniMaxError(1002, "too fast"), llm.Transient, ""},
		{429, anthropicError("rate_limit_error", "limit exceeded (2056)"), llm.QuotaSpent, ""},
		{200, miniMaxError(2013, "invalid params, context window exceeds limit"), llm.Overflow, ""},
		{200, miniMaxError(1026, "input new_sensitive"), llm.Refused, ""},
		{500, anthropicError("api_error", "output new_sensitive (1027)"), llm.Refused, ""},
	},
	"qwen": {
		{401, openAIError("invalid_api_key", "Incorrect API key provided."), llm.Permanent, "region"},
		{400, openAIError("Arrearage", "Access denied"), llm.Permanent, "credit"},
		{429, openAIError("insufficient_quota", overQuota), llm.Transient, ""},
		{429, openAIError("throttling", "hour allocated quota exceeded"), llm.QuotaSpent, ""},
		{429, openAIError("insufficient_quota", "month allocated quota exceeded"), llm.QuotaSpent, ""},
		{400, openAIError("invalid_parameter_error", "Range of input length should be [1, 997952]"), llm.Overflow, ""},
		{404, openAIError("ModelNotFound", "No"), llm.Permanent, "id"},
		{400, openAIError("data_inspection_failed", "Inappropriate"), llm.Refused, ""},
	},
	"claude": {
		{401, anthropicError("authentication_error", "invalid x-api-key"), llm.Permanent, "key"},
		{400, anthropicError("invalid_request_error", "Your credit balance is too low to access the API."), llm.Permanent, "credit"},
		{402, anthropicError("billing_error", "Pay"), llm.Permanent, "credit"},
		{429, anthropicError("rate_limit_error", "Too many input tokens per minute"), llm.Transient, ""},
		{529, anthropicError("overloaded_error", "Overloaded"), llm.Transient, ""},
		{400, anthropicError("invalid_request_error", "You have reached your specified API usage limits."), llm.QuotaSpent, "spending"},
		{429, `{"error":{"type":"rate_limit_error","message":"Cap","details":{"error_code":"enforced_spend_limit_reached"}}}`,
			llm.QuotaSpent, "spending"},
		{400, anthropicError("invalid_request_error", "prompt is too long: 1000001 tokens > 1000000 maximum"), llm.Overflow, ""},
		{413, anthropicError("request_too_large", "Too big"), llm.Overflow, ""},
		{404, anthropicError("not_found_error", "Claude Fable 5 is not available"), llm.Permanent, "id"},
		{403, anthropicError("forbidden", "Request not allowed"), llm.Permanent, "region"},
		{400, anthropicError("invalid_request_error", "This model requires 30-day data retention"), llm.Permanent, "retention"},
		{400, anthropicError("invalid_request_error", "Something unforeseen"), llm.Refused, ""},
	},
	"gpt": {
		{401, openAIError("invalid_api_key", "Incorrect API key provided"), llm.Permanent, "key"},
		{429, openAIError("insufficient_quota", overQuota), llm.Permanent, "credit"},
		{429, openAIError("credit_balance_exhausted", "No credit"), llm.Permanent, "credit"},
		{429, openAIError("rate_limit_exceeded", "Too fast"), llm.Transient, ""},
		{429, openAIError("slow_down", "Too fast"), llm.Transient, ""},
		{503, openAIError("server_is_overloaded", "Busy"), llm.Transient, ""},
		{429, openAIError("project_spend_limit_exceeded", "Cap"), llm.QuotaSpent, "spending"},
		{429, openAIError("organization_spend_limit_exceeded", "Cap"), llm.QuotaSpent, "spending"},
		{400, openAIError("context_length_exceeded", "Too much"), llm.Overflow, ""},
		{400, openAIError("", "Your input exceeds the context window of this model."), llm.Overflow, ""},
		{400, openAIError("model_not_found", "No"), llm.Permanent, "id"},
		{403, openAIError("unsupported_country_region_territory", "No"), llm.Permanent, "region"},
		{400, openAIError("", "Function tools with reasoning_effort are not supported for this model"), llm.Permanent, "openai-responses"},
	},
	"gemini": {
		{400, googleError(400, "INVALID_ARGUMENT", "Please pass a valid API key", ""), llm.Permanent, "key"},
		{429, googleError(429, "RESOURCE_EXHAUSTED", "Your prepayment credits are depleted.", ""), llm.Permanent, "credit"},
		{429, googleError(429, "RESOURCE_EXHAUSTED", overQuota, `{"violations":[{"quotaId":"RequestsPerMinute"}]}`), llm.Transient, ""},
		{429, googleError(429, "RESOURCE_EXHAUSTED", overQuota, `{"violations":[{"quotaId":"RequestsPerDayPerModel"}]}`), llm.QuotaSpent, ""},
		{400, googleError(400, "INVALID_ARGUMENT", "The input token count (9) exceeds the maximum number of tokens allowed (8).", ""),
			llm.Overflow, ""},
		{404, googleError(404, "NOT_FOUND", "This model is no longer available.", ""), llm.Permanent, "id"},
		{400, googleError(400, "FAILED_PRECONDITION", "User location is not supported for the API use.", ""), llm.Permanent, "region"},
	},
	"openrouter": {
		{401, numericError(401, "User not found."), llm.Permanent, "key"},
		{402, numericError(402, "This request requires more credits"), llm.Permanent, "credit"},
		{408, numericError(408, "Timed out"), llm.Transient, ""},
		{200, numericError(502, "Provider returned error"), llm.Transient, ""},
		{200, numericError(402, "Out"), llm.Permanent, "credit"},
		{400, `{"error":{"code":400,"message":"Provider returned error","metadata":{"raw":"prompt is too long"}}}`, llm.Overflow, ""},
		{404, numericError(404, "No endpoints found for x/y."), llm.Permanent, "id"},
		{404, numericError(404, "No endpoints found that support tool use."), llm.Permanent, "tools: text"},
		{403, `{"error":{"code":403,"message":"Your input was flagged","metadata":{"reasons":["violence"]}}}`, llm.Refused, ""},
		{403, `{"error":{"code":403,"message":"Forbidden","metadata":{"reasons":["violence"],"flagged_input":"kill(pid)"}}}`, llm.Refused, ""},
		{403, numericError(403, "This model is not available in your region."), llm.Permanent, "region"},
	},
	"local": {
		{400, `{"error":{"code":400,"type":"exceed_context_size_error","message":"Too much","n_prompt_tokens":9000,"n_ctx":4096}}`,
			llm.Overflow, ""},
		{503, numericError(503, "Loading model"), llm.Transient, ""},
		{500, numericError(500, "tools param requires --jinja flag"), llm.Permanent, "tools: text"},
		{400, `{"object":"error","code":400,"message":"\"auto\" tool choice requires --enable-auto-tool-choice"}`, llm.Permanent, "tools: text"},
		{400, `{"error":"The number of tokens to keep is greater than the context length"}`, llm.Overflow, ""},
		{404, `{"error":"model 'x' not found"}`, llm.Permanent, "id"},
		{500, openAIError("", fmt.Sprintf("Failed to parse input at pos 0: %500s insufficient balance", "")), llm.Transient, ""},
	},
	"proxy": {
		{502, "<html><title>Bad gateway</title></html>", llm.Transient, ""},
		{504, "upstream timed out", llm.Transient, ""},
		{403, "<html><title>Attention Required</title></html>", llm.Refused, ""},
		{200, "<html><title>Welcome</title></html>", llm.Transient, "base_url"},
		{307, "", llm.Permanent, "redirect"},
	},
}

func TestErrorsAreClassifiedByBodyAndStatus(t *testing.T) {
	for family, rows := range errorResponses {
		for i, c := range rows {
			t.Run(fmt.Sprint(family, "/", i), func(t *testing.T) {
				s := serve(t, response{status: c.status, body: c.body})
				for kind := range dialects {
					f := fail(t, connect(t, s.model(kind, family), longTimeout), firstRequest(), c.class)
					contains(t, f.Hint, c.hint)
					// After a status of success or of a timeout, the model may have done billable work.
					equal(t, "unbilled", f.Unbilled, !slices.Contains([]int{200, 408, 504}, c.status))
				}
				equal(t, "requests", len(s.requests()), len(dialects))
			})
		}
	}
}

func TestFailuresInsideAStream(t *testing.T) {
	begun := delta(`{"content":"It"}`)
	for name, c := range map[string]struct {
		kind  fleet.Kind
		reply response
		class llm.FailureClass
	}{
		"DeepSeek is short of resources": {fleet.OpenAI, stream(begun, finish("insufficient_system_resource")), llm.Transient},
		"DeepSeek aborts":                {fleet.OpenAI, stream(begun, finish("aborted")), llm.Transient},
		"DeepSeek never begins":          {fleet.OpenAI, response{body: "\n\n: keep-alive\n\n"}, llm.Transient},
		"GLM is sensitive":               {fleet.OpenAI, stream(begun, finish("sensitive")), llm.Refused},
		"GLM's network":                  {fleet.OpenAI, stream(begun, finish("network_error")), llm.Transient},
		"GLM overflows":                  {fleet.OpenAI, stream(finish("model_context_window_exceeded")), llm.Overflow},
		"a filter, then a closing stop":  {fleet.OpenAI, stream(begun, finish("content_filter"), finish("stop")), llm.Refused},
		"Qwen's filter":                  {fleet.OpenAI, stream(begun, openAIError("data_inspection_failed", "Inappropriate")), llm.Refused},
		"MiniMax's balance":              {fleet.OpenAI, stream(miniMaxError(1008, "no funds")), llm.Permanent},
		"OpenRouter's upstream": {fleet.OpenAI, stream(begun,
			`{"error":{"code":502,"message":"Gone"},"choices":[{"delta":{},"finish_reason":"error"}]}`), llm.Transient},
		"an error after the finish": {fleet.OpenAI, stream(begun, finish("stop"), numericError(500, "Oops")), llm.Transient},
		"LM Studio's event": {fleet.OpenAI,
			response{body: "event: error\ndata: {\"message\":\"It is greater than the context length\"}\n\n"}, llm.Overflow},
		"Ollama's empty chunk":    {fleet.OpenAI, stream(begun, delta(`{"content":""}`)), llm.Transient},
		"done without a finish":   {fleet.OpenAI, stream(begun, "[DONE]"), llm.Transient},
		"a hole":                  {fleet.OpenAI, stream(begun, `{"choices":[{"del`, finish("stop")), llm.Transient},
		"a broken connection":     {fleet.OpenAI, response{body: stream(begun).body, abort: true}, llm.Transient},
		"an empty object":         {fleet.OpenAI, response{body: "{}"}, llm.Transient},
		"Anthropic is overloaded": {fleet.Anthropic, stream(messageStart, anthropicError("overloaded_error", "Overloaded")), llm.Transient},
		"Anthropic refuses":       {fleet.Anthropic, stream(messageStart, messageEnd("refusal")[0]), llm.Refused},
		"Anthropic's schema":      {fleet.Anthropic, stream(messageStart, messageEnd("schema_enforcement_failed")[0]), llm.Transient},
		"Anthropic overflows":     {fleet.Anthropic, stream(messageStart, messageEnd("model_context_window_exceeded")[0]), llm.Overflow},
		"a stop without a reason": {fleet.Anthropic, stream(messageStart, `{"type":"message_stop"}`), llm.Transient},
		"a response fails": {fleet.OpenAIResponses, stream(
			`{"type":"response.failed","response":{"status":"failed","error":{"code":"context_length_exceeded","message":"No"}}}`), llm.Overflow},
		"a response fails mutely": {fleet.OpenAIResponses, stream(`{"type":"response.failed","response":{}}`), llm.Transient},
		"a response is filtered":  {fleet.OpenAIResponses, stream(responseEnd("content_filter")), llm.Refused},
		"a response's error":      {fleet.OpenAIResponses, stream(`{"type":"error","code":"insufficient_quota","message":"No"}`), llm.Permanent},
	} {
		t.Run(name, func(t *testing.T) {
			f := fail(t, connect(t, serve(t, c.reply).model(c.kind, "any"), longTimeout), firstRequest(), c.class)
			equal(t, "unbilled", f.Unbilled, false)
		})
	}
}

func TestRefusalIsChargedByItsUsage(t *testing.T) {
	s := serve(t, stream(append([]string{messageStart}, messageEnd("refusal")...)...))
	equal(t, "usage", fail(t, connect(t, s.model(fleet.Anthropic, "claude"), longTimeout), firstRequest(), llm.Refused).Usage, &scriptedUsage)
}

func TestStatedWaits(t *testing.T) {
	for name, c := range map[string]struct {
		reply response
		want  time.Duration
	}{
		"seconds":      {response{status: 429, header: map[string]string{"Retry-After": "7"}}, 7 * time.Second},
		"milliseconds": {response{status: 429, header: map[string]string{"Retry-After-Ms": "250", "Retry-After": "1"}}, 250 * time.Millisecond},
		"nonsense":     {response{status: 503, header: map[string]string{"Retry-After": "-5"}}, 0},
		"a year":       {response{status: 503, header: map[string]string{"Retry-After": "31536000"}}, 32 * 24 * time.Hour},
		"Gemini":       {response{status: 429, body: googleError(429, "RESOURCE_EXHAUSTED", overQuota, `{"retryDelay": "34s"}`)}, 34 * time.Second},
		"OpenAI":       {response{status: 429, body: openAIError("rate_limit_exceeded", "Please try again in 1m2.5s.")}, 62500 * time.Millisecond},
		"prose":        {response{status: 429, body: openAIError("", "Please retry after 3 seconds")}, 3 * time.Second},
		"OpenRouter's transient 402": {response{status: 402, header: map[string]string{"Retry-After": "9"},
			body: numericError(402, "Insufficient credits")},
			9 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, "wait", fail(t, connect(t, serve(t, c.reply).model(fleet.OpenAI, "any"), longTimeout),
				firstRequest(), llm.Transient).Wait, c.want)
		})
	}
}

func TestWaitsUntilAStatedTime(t *testing.T) {
	reset := time.Now().Add(5 * time.Hour).Truncate(time.Minute)
	for name, r := range map[string]response{
		"Z.ai, in Beijing's time": {status: 429, body: openAIError("1308",
			"Usage limit reached for 5 hour. Your limit will reset at "+reset.In(time.FixedZone("", 8*60*60)).Format(time.DateTime))},
		"Anthropic": {status: 400, body: anthropicError("invalid_request_error",
			"You have reached your specified API usage limits. You will regain access on "+reset.UTC().Format("2006-01-02 at 15:04 UTC."))},
		"ChatGPT": {status: 429, body: fmt.Sprintf(`{"error":{"type":"usage_limit_reached","resets_at":%d}}`, reset.Unix())},
		"a header": {status: 429, body: openAIError("", "Usage limit"),
			header: map[string]string{"Retry-After": reset.UTC().Format(http.TimeFormat)}},
	} {
		t.Run(name, func(t *testing.T) {
			maxWait := time.Until(reset)
			wait := fail(t, connect(t, serve(t, r).model(fleet.OpenAI, "any"), longTimeout), firstRequest(), llm.QuotaSpent).Wait
			minWait := time.Until(reset)
			if wait < minWait || wait > maxWait {
				t.Errorf("got %s, want between %s and %s", wait, minWait, maxWait)
			}
		})
	}
}
