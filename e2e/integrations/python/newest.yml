# A recent Python, with OpenAI Agents and the checks of the client.
dependencies:
  - python=3.14
  - cryptography
  - mypy=1.20
  - openai-agents=0.10
  - pyjwt=2
  - pytest=9.1
  - ruff=0.16
