# What `bob init` knows of vendors. Prices are USD per million tokens, at the peak rate where there are two.
# A provider with `unsure`, and a model that is `spare` or frontier, is written commented out.
date: "2026-12-25"

providers:
  - name: deepseek
    kind: openai
    base_url: https://api.deepseek.com
    keys: [DEEPSEEK_API_KEY]
    note: These are peak prices. Other hours cost half.
    models:
      - {id: deepseek-flash, family: deepseek, tier: commodity, context: 1000000, price: {input: 0.30, cached: 0.006, output: 1.20}}
      - {id: deepseek-v4-pro, family: deepseek, tier: commodity, context: 1000000, price: {input: 1.32, cached: 0.044, output: 3.96}, spare: true}
  - name: zai
    kind: openai
    base_url: https://api.z.ai/api/paas/v4
    keys: [ZAI_API_KEY, ZHIPU_API_KEY]
    note: This is the metered endpoint. A key with only a coding plan has no balance here.
    models:
      - {id: glm-5.3-flash, family: glm, tier: commodity, context: 1000000, price: {input: 0.15, cached: 0.03, output: 0.50}}
      - {id: glm-5.4, family: glm, tier: commodity, context: 1000000, price: {input: 1.40, cached: 0.26, output: 4.40}, spare: true}
  - name: minimax
    kind: openai
    base_url: https://api.minimax.io/v1
    keys: [MINIMAX_API_KEY]
    note: Counted as metered. If your key is on a subscription, state its plan.
    models:
      - {id: MiniMax-M3.1-Flash, family: minimax, tier: commodity, context: 1000000, price: {input: 0.15, cached: 0.015, output: 0.60}}
      - {id: MiniMax-M4, family: minimax, tier: commodity, context: 1000000, price: {input: 0.80, cached: 0.05, output: 3.10}, spare: true}
  - name: dashscope
    kind: openai
    base_url: https://dashscope-intl.aliyuncs.com/compatible-mode/v1
    keys: [DASHSCOPE_API_KEY]
    note: A key holds for one region. China's host is dashscope.aliyuncs.com.
    models:
      - {id: qwen3.8-flash, family: qwen, tier: commodity, context: 1000000, price: {input: 0.15, cached: 0.016, output: 0.47}}
      - {id: qwen4-max, family: qwen, tier: commodity, context: 1000000, price: {input: 1.50, output: 4.50}, spare: true}
  - name: moonshot
    kind: openai
    base_url: https://api.moonshot.ai/v1
    keys: [MOONSHOT_API_KEY]
    models:
      - {id: kimi-k3.1-pro, family: kimi, tier: commodity, context: 1000000, price: {input: 2, cached: 0.20, output: 10}}
  - name: anthropic
    kind: anthropic
    base_url: https://api.anthropic.com
    keys: [ANTHROPIC_API_KEY]
    models:
      - id: claude-haiku-5-5
        family: claude
        tier: commodity
        context: 1000000
        price: {input: 0.10, cached: 0.01, output: 0.50, long: {above: 100000, input: 0.50, cached: 0.05, output: 2.50}}
      - {id: claude-sonnet-5-6, family: claude, tier: frontier, context: 1000000, price: {input: 2, cached: 0.10, output: 10}}
  - name: openai
    kind: openai-responses
    base_url: https://api.openai.com/v1
    keys: [OPENAI_API_KEY]
    models:
      - id: gpt-6-luna
        family: gpt
        tier: commodity
        context: 1050000
        price: {input: 0.10, cached: 0.01, output: 0.50, long: {above: 272000, input: 0.20, cached: 0.02, output: 0.75}}
      - id: gpt-6.2-sol
        family: gpt
        tier: frontier
        context: 1050000
        price: {input: 2, cached: 0.10, output: 10, long: {above: 272000, input: 4, cached: 0.20, output: 15}}
  - name: gemini
    kind: openai
    base_url: https://generativelanguage.googleapis.com/v1beta/openai
    keys: [GEMINI_API_KEY]
    note: These are the prices from 2027-01-01. Until then they are half.
    models:
      - {id: gemini-3.8-flash, family: gemini, tier: commodity, context: 1000000, price: {input: 1.50, cached: 0.15, output: 7.50}}

  - name: openrouter
    kind: openai
    base_url: https://openrouter.ai/api/v1
    keys: [OPENROUTER_API_KEY]
    unsure: fill in the ids, families and prices of models from openrouter.ai/models
    models:
      - {name: openrouter-1, tier: commodity}
      - {name: openrouter-2, tier: commodity}
  - name: kimi-plan
    kind: openai
    base_url: https://api.kimi.com/coding/v1
    keys: [KIMI_API_KEY]
    plan: true
    unsure: this plan admits only some clients, so check its terms, and state your plan
    models:
      - {name: kimi-plan, id: kimi-for-coding, family: kimi, tier: commodity}
  - name: qwen-plan
    kind: openai
    base_url: https://coding-intl.dashscope.aliyuncs.com/v1
    keys: [ALIBABA_CODING_PLAN_API_KEY]
    plan: true
    unsure: check that this plan's terms admit bob, and state your plan and a model
    models:
      - {name: qwen-plan, tier: commodity}

  - name: claude-cli
    kind: claude-cli
    program: claude
    plan: true
    unsure: state your plan; its model is frontier, and cannot build
    models:
      - {name: claude-cli, id: opus, family: claude, tier: frontier}
  - name: codex-cli
    kind: codex-cli
    program: codex
    plan: true
    unsure: state your plan; its model is frontier, and cannot build
    models:
      - {name: codex-cli, id: gpt-6.2-sol, family: gpt, tier: frontier}
  - name: kimi-cli
    kind: kimi-cli
    program: kimi
    plan: true
    unsure: state your plan
    models:
      - {name: kimi-cli, id: kimi-code/kimi-for-coding, family: kimi, tier: commodity}
  - name: opencode-cli
    kind: opencode-cli
    program: opencode
    plan: true
    unsure: state your plan, and a model of it as PROVIDER/MODEL
    models:
      - {name: opencode-cli, tier: commodity}

servers:
  - name: ollama
    url: http://localhost:11434/v1
    note: Ollama silently drops what does not fit its context, often 4K. Start it with OLLAMA_CONTEXT_LENGTH=32000 or more.
  - {name: llama-server, url: "http://localhost:8080/v1", note: Tool calls may need --jinja.}
  - {name: vllm, url: "http://localhost:8000/v1", note: Tool calls need --enable-auto-tool-choice and --tool-call-parser.}
  - {name: lm-studio, url: "http://localhost:1234/v1"}

# Patterns are matched against the last part of a local model's id, in lower case.
not_chat: 'embed|rerank|minilm|whisper|\b(bge|gte|e5)\b'
lineages: # others are distilled into a base, so a base outranks them
  - {family: qwen, base: true, pattern: 'qwen|qwq|deepseek-r1:(1\.5|7|14|32)b'}
  - {family: llama, base: true, pattern: '(^|[^o])llama|deepseek-r1:70b'}
  - {family: gemma, base: true, pattern: 'gemma'}
  - {family: mistral, base: true, pattern: '(mis|mix|codes|devs|magis|minis)tral'}
  - {family: phi, base: true, pattern: '(^|[^a-z])phi-?\d'}
  - {family: deepseek, pattern: 'deepseek-(v\d|coder|flash)|deepseek-r1(-0528)?($|:671b)'}
  - {family: glm, pattern: 'glm'}
  - {family: kimi, pattern: 'kimi'}
  - {family: minimax, pattern: 'minimax'}
  - {family: gpt, pattern: 'gpt-oss'}
  - {family: granite, pattern: 'granite'}
  - {family: olmo, pattern: '(^|[^a-z])olmo'}
  - {family: smollm, pattern: 'smollm'}
