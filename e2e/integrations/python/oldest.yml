# The oldest Python that the client supports.
dependencies:
  - python=3.9
  - pydantic=2.11
  - pytest=8.4
