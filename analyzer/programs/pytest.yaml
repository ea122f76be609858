aliases: mypy black flake8 pylint
traits: single-purpose module
examples:
  unproven: [pytest -x]
