# conda-forge cannot install this LangChain beside OpenAI Agents.
dependencies:
  - python=3.12
  - langchain=1.2
  - langgraph=1.1
