#!/usr/bin/env bash
# A whole agent, in bash and curl. It runs each command that the model writes, until a reply has none.
set -euo pipefail

system="$(cat "$PETRI_HARNESS/AGENTS.md")

To run a shell command, write it in one fenced code block. When you are done, reply with no code block."
messages=

# Adds a turn to the conversation, as JSON.
say() {
  local text
  text=$(printf '%s\n' "$2" | tr -d '\000-\010\013-\037' | sed 's/[\\"]/\\&/g; s/\t/\\t/g; s/$/\\n/' | tr -d '\n')
  messages+="${messages:+,}{\"role\":\"$1\",\"content\":\"${text%\\n}\"}"
}

# Prints the model's next reply.
ask() {
  local answer content='"content": *"(([^"\\]|\\.)*)"'
  answer=$(printf '{"model":"%s","max_tokens":1000,"messages":[%s]}' "$PETRI_MODEL" "$messages" |
    curl --silent --show-error --fail "$OPENAI_BASE_URL/chat/completions" --data-binary @- \
      --header "Authorization: Bearer $OPENAI_API_KEY" --header 'Content-Type: application/json') || return
  if [[ $answer =~ $content ]]; then printf '%b' "${BASH_REMATCH[1]//\\\"/\"}"; fi
}

say system "$system"
say user "$(cat)"
for _ in {1..10}; do
  reply=$(ask)
  say assistant "$reply"
  [[ $reply == *'```'*$'\n'*'```'* ]] || break
  command=${reply#*'```'*$'\n'}
  say user "$(bash -c "${command%%'```'*}" 2>&1 </dev/null && echo 'Exit code 0.' || echo "Exit code $?.")"
done
printf '%s\n' "$reply"
