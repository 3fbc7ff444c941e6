agent-guide = MCP / Skill guide
agent-title = AI Agent
agent-intro = Let Codex, Claude Code or Cursor find the cases that your code change touches, run them in real Chrome, and record those that are missing.
agent-token = Create a token
agent-token-advice = The default scopes are enough. If your own Chrome is to run the agent's jobs, choose it as the default runner. The token is shown only once, so keep it at hand for the next step.
agent-token-ask-admin = Only an owner or an admin can create one. Ask for an API token with the default scopes, and keep it at hand for the next step.
agent-install = Send your agent the install instruction
agent-install-advice = It holds no secret. The agent sets up MCP and the skill, asks for the token when it needs it, and saves it outside your repository.
agent-read-guide = Read what it will do.
agent-instruction = Read { $guide } with curl, and follow it to connect to CueCast and install its skill. Ask me for the token only when you need it, and never write it into the repository.
agent-install-command = If you have the cuecast command, this does the same, and the token never passes through the chat:
agent-prompt = Restart the agent, and copy a prompt
agent-prompt-advice = Open it in your app's repository. It asks before it plans a new case, and again before it records one.
agent-prompt-changes = Use the cuecast-regression skill to analyse this branch's changes and run the related cases of the CueCast project “{ $project }”. Report the results and the coverage gaps.
agent-prompt-cases = List the cases of the CueCast project “{ $project }”, with the latest status of each. Do not run anything.
agent-prompt-group = Show me the groups of the CueCast project “{ $project }”, run the one that I choose, and sum up what passed, what failed and why.
agent-questions = Usual questions
agent-question-runner = The agent says that no runner is available
agent-answer-runner =
    Cases run in a Chrome that has the CueCast extension, or in `cuecast runner`. CueCast does not wake a closed Chrome or a sleeping computer: open it, and check that the side panel says it is connected.
    The runner must belong to the token's organisation. Your own Chrome takes a token's jobs only if it is set to take everyone's, or if you created the token and it names that browser. `cuecast doctor` says which part is missing.
agent-question-queue = A run stays queued, or times out
agent-answer-queue =
    A runner does one job at a time, and an open recording counts as one. Wait, cancel the other job, or add a runner.
    The time limit includes the queue: by default 10 minutes for a case, and an hour for a group or a plan. The report says whether the time ran out in the queue or on a runner. If only the agent's call timed out, the run goes on, and the agent can ask for it by its id.
agent-question-replay = Why is an interrupted run not started again?
agent-answer-replay = Its steps may already have placed an order or deleted a row, and a second run would do so twice. Read the report, check the app's data, and then start a new run yourself.
agent-question-tools = The agent cannot see CueCast's tools after installing
agent-answer-tools =
    An agent reads its configuration when it starts, so restart it and open a new chat. In Codex and Claude Code, `/mcp` should then list cuecast. In Cursor, turn it on in the MCP settings.
    If it is listed but does not connect, run `cuecast doctor`. An entry named cuecast in the repository's own MCP configuration takes the place of yours. An agent in a container or in the cloud needs a URL of this server that it can reach.
agent-question-token = Where is the token kept, and how do I change it?
agent-answer-token = In your own configuration, readable only by you: `~/.codex/config.toml`, `~/.claude.json` or `~/.cursor/mcp.json`. When it has expired, or was rotated or revoked, repeat the second step with the new one.
