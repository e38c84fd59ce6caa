channels: [conda-forge, nodefaults]
dependencies: [ruff, mypy]
